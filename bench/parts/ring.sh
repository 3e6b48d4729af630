# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The runtime's own ring and merge, timed on this machine in user space.

ring_run() {
	local program workload metric value

	listed deferred "$chosen_tracers" || return 0
	for program in ring merge; do
		"$out/$program" >"$work/$program.txt"
		while read -r workload metric value; do
			record deferred "$workload" "$metric" "$value" ns
		done <"$work/$program.txt"
	done
}
