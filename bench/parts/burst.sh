# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The largest burst that a default buffer takes while its reader cannot run, and
# from that the bytes that a record takes.

readonly BURST_CASES=({deferred,inline,ftrace,perf,lttng,bpftrace}:line)
# No tracer's record is smaller.
readonly SMALLEST_RECORD=24

burst_run() {
	any_chosen "${BURST_CASES[@]}" || return 0
	each_case prepare_case "${BURST_CASES[@]}"
	on_machine 1 burst_measure
}

burst_measure() {
	# Real-time throttling would let the reader in during an emulated burst.
	# On hardware a burst is over much sooner.
	[[ $machine != icount ]] || echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	each_case burst_case "${BURST_CASES[@]}"
}

burst_case() {
	local bytes tenths

	bytes=$("$1_buffer")
	trace "$1" "$2" paced $((bytes / SMALLEST_RECORD)) 1 "$output"
	((report[arrived] > 0 && report[arrived] < report[wanted])) ||
		die "$1: ${report[arrived]:-none} of ${report[wanted]} events arrived," \
			"but the burst should fill the buffer and no more"
	if [[ $1 == deferred ]]; then
		grep -qF " $((report[wanted] - report[arrived])) lost (ring-full)" "$log" ||
			die "deferred: ${report[arrived]} of ${report[wanted]} arrived, but: $(<"$log")"
	fi
	tenths=$(((bytes * 10 + report[arrived] / 2) / report[arrived]))
	record "$1" "$2" buffer $((bytes >> 10)) KB
	record "$1" "$2" burst "${report[arrived]}" events
	record "$1" "$2" record "$((tenths / 10)).$((tenths % 10))" bytes
}
