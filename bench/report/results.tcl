# SPDX-License-Identifier: GPL-2.0-or-later
# The results file: one figure a row, named by the first four columns.

set columns {part tracer workload metric value unit}
set figures [dict create]

proc read_file {path} {
	set file [open $path]
	set text [read $file]
	close $file
	return $text
}

proc write_file {path text} {
	set file [open $path w]
	puts $file $text
	close $file
}

proc load_results {path} {
	set number 0
	foreach line [split [string trimright [read_file $path] \n] \n] {
		incr number
		set row [split $line \t]
		if {[llength $row] != [llength $::columns]} {
			error "$path:$number: a row needs these columns: $::columns"
		}
		if {$row ne $::columns} {
			dict set ::figures [lrange $row 0 3] [lrange $row 4 5]
		}
	}
}

proc save_results {path} {
	set lines [list [join $::columns \t]]
	foreach key [lsort -dictionary [dict keys $::figures]] {
		lappend lines [join [concat $key [dict get $::figures $key]] \t]
	}
	write_file $path [join $lines \n]
}

# figure PART TRACER WORKLOAD METRIC: empty if it has not been measured.
proc figure {args} {
	if {[dict exists $::figures $args]} {
		return [lindex [dict get $::figures $args] 0]
	}
}

proc with_commas {value} {
	if {[string is double -strict $value]} {
		while {[regsub {^(-?\d+)(\d{3})} $value {\1,\2} value]} {}
	}
	return $value
}
