# SPDX-License-Identifier: GPL-2.0-or-later
# Keeps the benchmarks' figures, and turns them into tables and a chart.
#
#   tclsh main.tcl merge RESULTS NEW        NEW's rows replace their namesakes
#   tclsh main.tcl show RESULTS PART...     prints those parts' tables
#   tclsh main.tcl page RESULTS CHART PAGE...  draws CHART, refills each PAGE's tables

foreach name {results tables chart} {
	source [file join [file dirname [info script]] $name.tcl]
}

proc show_parts {parts} {
	foreach name [dict keys $::tables] {
		if {[lindex [split $name -] 0] in $parts} {
			set text [table_text $name]
			if {$text ne ""} {
				puts "\n$name\n\n$text"
			}
		}
	}
}

# A table stands between the lines <!-- table NAME --> and <!-- end -->.
proc fill_page {path} {
	set lines {}
	set inside false
	foreach line [split [string trimright [read_file $path]] \n] {
		if {[regexp {^<!-- table (\S+) -->$} $line -> name]} {
			set text [table_text $name]
			if {$text eq ""} {
				set text "Not measured."
			}
			lappend lines $line $text
			set inside true
		} elseif {!$inside || $line eq "<!-- end -->"} {
			lappend lines $line
			set inside false
		}
	}
	if {$inside} {
		error "$path: table $name has no <!-- end --> line"
	}
	write_file $path [join $lines \n]
}

proc main {command results args} {
	switch -- $command {
		merge {
			if {[file exists $results]} {
				load_results $results
			}
			load_results {*}$args
			save_results $results
		}
		show {
			load_results $results
			show_parts $args
		}
		page {
			load_results $results
			foreach page [lassign $args chart] {
				fill_page $page
			}
			write_file $chart [chart_text]
		}
		default {
			error "unknown command '$command'; use merge, show or page"
		}
	}
}

if {[catch {main {*}$argv} message]} {
	puts stderr "bench: $message"
	exit 1
}
