# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The cost of a line as CPUs and probe points are added.

readonly CPU_COUNTS=(1 2 4) SCALE_TRACERS=(kprobe deferred inline)
readonly POINT_CASES=({kprobe,deferred,inline}:points-{10,100,1000} deferred:points-10000)

scale_run() {
	local cpus cases

	for cpus in "${CPU_COUNTS[@]}"; do
		cases=("${SCALE_TRACERS[@]/%/:cpus-$cpus}")
		any_chosen "${cases[@]}" || continue
		if [[ $machine != icount ]] && ((cpus > $(nproc))); then
			say "not measured: $cpus CPUs, since this machine has $(nproc)"
			continue
		fi
		each_case prepare_line "${cases[@]}"
		on_machine "$cpus" scale_cpus "$cpus" "${cases[@]}"
	done
	any_chosen "${POINT_CASES[@]}" || return 0
	each_case prepare_case "${POINT_CASES[@]}"
	on_machine 1 scale_points
}

prepare_line() {
	prepare_case "$1" line
}

# scale_cpus CPUS CASE...: a thread on every CPU reads at the same time.
scale_cpus() {
	measure_unprobed "$1"
	each_case cpus_case "${@:2}"
}

cpus_case() {
	measure_hit "$1" line "${2#*-}"
	record "$1" "$2" median "${report[median]}" "$unit"
}

scale_points() {
	measure_unprobed
	insmod "$scratch/modules/bench_points.ko"
	each_case points_case "${POINT_CASES[@]}"
	rmmod bench_points
}

points_case() {
	measure_hit "$1" "$2"
	((report["kprobes"] == ${2#*-})) ||
		die "$1 $2: the kernel had ${report[kprobes]} kprobes"
	record "$1" "$2" median "${report[median]}" "$unit"
}
