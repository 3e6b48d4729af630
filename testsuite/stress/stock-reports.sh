# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Tells what the stress kernel says of the stock SystemTap from what it says of us.
# Both functions read the kernel's log.

# SystemTap 4.8 earns two reports with any script: it asks for its CPU's number
# before it turns preemption off, and turns that off to walk the symbols.
without_stock_reports() {
	awk '
		function flush() {
			if (report !~ /using smp_processor_id.*\]  debug_smp_processor_id[^\n]*\n[^\n]*\]  _stp_runtime_context_trylock/ &&
			    report !~ /sleeping function called from invalid context at kernel\/kallsyms/)
				printf "%s", report
			report = ""
		}
		/BUG|WARNING/ { flush() }
		{ report = report $0 "\n" }
		/<\/TASK>/ { flush() }
		END { flush() }'
}

# The reports of two CPUs can come line by line in turn.  Then count them: each
# complaint must be one of those two, with its trace.
only_stock_reports() {
	awk '
		/BUG: using smp_processor_id/ { asked++; next }
		/\]  _stp_runtime_context_trylock/ { by_stock++ }
		/BUG: sleeping function .* at kernel\/kallsyms/ { walked++; next }
		/Call Trace/ { traces++; next }
		/[ :]BUG|WARNING|Oops|stuck|blocked for more|detected stall/ { others++ }
		END { exit others || asked != by_stock || traces != asked + walked }'
}
