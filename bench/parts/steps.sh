# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The steps that were timed in 2007, for an inline handler, for a split one as
# it was built then, and for a deferred one.  docs/performance.md says which
# difference stands for which step.

readonly STEP_CASES=({inline,deferred}:{line,regs} kprobe:queue)

steps_run() {
	any_chosen "${STEP_CASES[@]}" || return 0
	each_case prepare_steps "${STEP_CASES[@]}"
	on_machine 1 steps_measure
}

prepare_steps() {
	prepare_case "$1" "$2"
	[[ $1 == kprobe ]] || prepare_case "$1" reject
	[[ $1 != inline ]] || prepare_case inline "timed-$2"
}

steps_measure() {
	measure_unprobed
	each_case steps_case "${STEP_CASES[@]}"
}

steps_case() {
	local enter

	if [[ $1 == kprobe ]]; then
		measure_hit kprobe line
	else
		measure_hit "$1" reject
	fi
	enter=${report[median]}
	"$1_steps" "$2" "$enter"
	record "$1" "$2" enter "$enter" "$unit"
}

# These three take WORKLOAD ENTER.
inline_steps() {
	local collect

	measure_hit inline "timed-$1"
	collect=$(sed -n 's/^spent //p' "$output")
	measure_hit inline "$1"
	record inline "$1" collect "$collect" "$unit"
	record inline "$1" relay $((report[median] - collect - $2)) "$unit"
}

kprobe_steps() {
	local collected

	measure_hit kprobe collect
	collected=${report[median]}
	measure_hit kprobe queue
	record kprobe "$1" collect $((collected - $2)) "$unit"
	record kprobe "$1" queue $((report[median] - collected)) "$unit"
	record kprobe "$1" wake $((report["lone"] - report[median])) "$unit"
}

deferred_steps() {
	measure_hit deferred "$1"
	record deferred "$1" collect $((report[median] - $2)) "$unit"
	record deferred "$1" wake $((report["lone"] - report[median])) "$unit"
}
