# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What one hit adds to the probed code, for every tracer, in one boot.

readonly COST_CASES=(
	kprobe:line
	{deferred,inline,ftrace}:{line,return,tracepoint,aggregates,regs,backtrace,reject}
	perf:{line,regs,backtrace,reject}
	lttng:{line,backtrace}
	bpftrace:{line,aggregates,backtrace,reject}
	bpftrace-fentry:{line,aggregates,reject}
)

cost_run() {
	any_chosen "${COST_CASES[@]}" || return 0
	each_case prepare_case "${COST_CASES[@]}"
	on_machine 1 cost_measure
}

cost_measure() {
	measure_unprobed
	record none line median "$unprobed" "$unit"
	each_case cost_case "${COST_CASES[@]}"
	if [[ -s $scratch/frames.inline && -s $scratch/frames.deferred ]]; then
		diff "$scratch"/frames.{inline,deferred} >&2 ||
			die "the deferred backtrace differs from the inline one"
	fi
}

cost_case() {
	local metric

	measure_hit "$1" "$2"
	for metric in median p99 max lone; do
		record "$1" "$2" "$metric" "${report[$metric]}" "$unit"
	done
	if [[ $2 == backtrace && $1 =~ ^(inline|deferred)$ ]]; then
		grep -oE ' : [^ ]+\+0x[^ ]*' "$output" | sort | uniq -c \
			>"$scratch/frames.$1"
	fi
}
