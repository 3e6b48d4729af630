# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What tracing takes from a real-time task, and from the machine under a budget.

readonly BUDGETS=(5 10 25) FLOOD_PER_MS=250 FLOOD_MS=3000

harm_run() {
	listed deferred "$chosen_tracers" || return 0
	if chosen deferred budget; then
		build_script deferred line
		on_machine 1 harm_budgets
	fi
	chosen deferred heavy || return 0
	mkdir "$work/modules/deferred-heavy"
	(cd "$work/modules/deferred-heavy" &&
		quietly "$stap_deferred" --vm=rt -p4 -m heavy "$bench/scripts/heavy.stp")
	[[ $machine == native ]] || vm_options+=(--kernel rt)
	on_machine 1 harm_wakeups
}

harm_wakeups() {
	trace none heavy wakeups
	record none heavy worst "${report[worst]}" ns
	trace deferred heavy wakeups
	(($(count_lines '^done$') >= 5)) || die "the heavy body did not run"
	record deferred heavy worst "${report[worst]}" ns
}

# The whole share also has the kernel's way to the half, and the reader.
harm_budgets() {
	local unprobed_ns budget

	trace none line paced "$FLOOD_PER_MS" "$FLOOD_MS"
	unprobed_ns=${report[busy_ns]}
	for budget in "${BUDGETS[@]}"; do
		parameters=(deferred_budget="$budget" deferred_stats=1)
		trace deferred line paced "$FLOOD_PER_MS" "$FLOOD_MS" "$output"
		record deferred "budget-$budget" own "$(sed -n 's/.*share of one CPU://p' "$log" |
			awk -v flood="$FLOOD_MS" '{ printf "%.1f", ($2 + $4) * $6 / flood }')" %
		record deferred "budget-$budget" whole \
			$(((report[busy_ns] - unprobed_ns) / (FLOOD_MS * 10000))) %
		record deferred "budget-$budget" kept $((report[arrived] * 100 / report[wanted])) %
	done
}
