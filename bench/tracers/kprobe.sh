# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A kprobe with no tracer: modules/bench_kprobe.c.

kprobe_trace() {
	local parameters=()

	case $1 in
	collect | queue) parameters=("step=$1") ;;
	points-*) parameters=("points=${1#*-}") ;;
	esac
	insmod "$scratch/modules/bench_kprobe.ko" "${parameters[@]}" || return
	trap 'rmmod bench_kprobe' EXIT
	"${@:2}" && cat /sys/module/bench_kprobe/parameters/arrived >"$output"
}

kprobe_arrived() {
	cat "$output"
}
