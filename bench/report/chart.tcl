# SPDX-License-Identifier: GPL-2.0-or-later
# The chart: what a hit adds, as one panel of bars for each workload.

set chart_width 760
set label_width 170
set bar_room 500
set row_height 20

proc svg_text {x y attributes text} {
	return "<text x=\"$x\" y=\"$y\"$attributes>$text</text>"
}

# Adds a panel to the caller's lines, below the caller's y.  Each panel has its
# own linear scale: on a shared one, only inline's backtrace could be seen.
proc chart_panel {workload title} {
	upvar lines lines y y

	set bars {}
	dict for {tracer label} $::tracers {
		set value [figure cost $tracer $workload median]
		if {$value ne ""} {
			lappend bars [list $tracer [string trim $label *] $value]
		}
	}
	if {$bars eq {}} {
		return
	}
	set bars [lsort -integer -index 2 $bars]
	set scale [expr {double($::bar_room) / [lindex $bars end 2]}]

	lappend lines [svg_text 16 [incr y 34] { font-weight="bold"} \
		[string toupper $title 0 0]]
	foreach bar $bars {
		lassign $bar tracer label value
		incr y $::row_height
		set length [expr {max(1, round($value * $scale))}]
		set colour [expr {$tracer eq "deferred" ? "#0b62c4" : "#aab2bb"}]
		lappend lines \
			[svg_text [expr {$::label_width - 8}] $y { text-anchor="end"} $label] \
			[format {<rect x="%d" y="%d" width="%d" height="14" fill="%s"/>} \
				$::label_width [expr {$y - 12}] $length $colour] \
			[svg_text [expr {$::label_width + $length + 6}] $y "" \
				[with_commas $value]]
	}
}

proc chart_text {} {
	set title "Instructions added to one hit (median; shorter is better)"
	set y 28
	set lines [list [svg_text 16 $y { font-size="16" font-weight="bold"} $title]]
	dict for {workload label} $::workloads {
		chart_panel $workload $label
	}
	incr y 20
	join [list \
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"$::chart_width\"\
			height=\"$y\" viewBox=\"0 0 $::chart_width $y\"\
			font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">" \
		"<title>$title</title>" \
		{<rect width="100%" height="100%" fill="#ffffff"/>} \
		{*}$lines </svg>] \n
}
