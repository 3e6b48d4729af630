# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests of the binary stream share.

set stream_dir $srcdir/deferred.stream

proc report {args} {
    return [deferred_run env -C [deferred_scratch] $::stap_deferred_report {*}$args]
}

# What reads.stp prints for `reads COUNT`, whose stderr names the threads.
proc expected_text {count log} {
    set text "begin\n"
    foreach {- tid} [regexp -all -inline -line {^thread \d+ (\d+)$} $log] \
	name [list first "se\"<&\xff"] {
	for {set size 1} {$size <= $count} {incr size} {
	    append text "read $tid $name $size\n" \
		[format "done %llx %s\n" [expr {$size * $size * 0x10001}] \
		     [expr {$size % 3 ? "odd" : ""}]]
	    if {$size % 100 == 0} {
		append text [format "%9d\n" $size]
	    }
	}
    }
    return "${text}end\n"
}

proc same_text {name got wanted} {
    deferred_assert "$name ([string length $got] bytes of [string length $wanted])" {
	$got eq $wanted
    }
}

proc query {json filter} {
    return [string trim [dict get [deferred_run -input $json jq -c $filter] out]]
}
