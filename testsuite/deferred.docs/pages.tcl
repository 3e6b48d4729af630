# SPDX-License-Identifier: GPL-2.0-or-later
# Reads the "console" blocks of the manual.

# A command goes on for as long as a single quote is open.
proc take_command {lines} {
    set command [string range [lindex $lines 0] 2 end]
    set next 1
    while {[regexp -all {'} $command] % 2} {
        append command \n [lindex $lines $next]
        incr next
    }
    return [list $command [lrange $lines $next end]]
}

# "..." stands for anything, and any run of spaces for any other.
proc as_pattern {lines} {
    set parts {}
    foreach line $lines {
        if {$line eq "..."} {
            continue
        }
        regsub -all {[][\\.*+?^$(){}|]} $line {\\&} line
        regsub -all { +} [string map {{\.\.\.} {[^\n]*}} $line] { +} line
        lappend parts "(^|\n)${line}(?=\n)"
    }
    return [join $parts .*]
}

proc console_blocks {page} {
    set blocks [regexp -all -inline {```console\n([^`]*)\n```} [deferred_read $::top_srcdir/$page]]
    deferred_assert "$page has commands" {[llength $blocks] > 0}
    return [lmap {- block} $blocks {take_command [split $block \n]}]
}

proc check_shown {name said wanted} {
    if {[llength $wanted] && [regexp [as_pattern $wanted] $said]} {
        pass "$name prints what the page shows"
    } else {
        fail "$name prints what the page shows; it printed:\n$said"
    }
}
