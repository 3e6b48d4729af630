# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# perf record, on the event that ftrace.sh defines.  It writes binary records.

perf_trace() {
	local options=()

	case $1 in
	regs) options=(--intr-regs) ;;
	backtrace) options=(-g --kernel-callchains) ;;
	reject) options=(--filter 'count == 77') ;;
	esac
	add_kprobe_event || return
	trap remove_kprobe_event EXIT
	perf record --all-cpus --no-buildid --no-bpf-event --output "$output" \
		--event "$EVENT_GROUP:hit" "${options[@]}" -- "${@:2}"
}

perf_arrived() {
	perf report --input "$output" --stdio --no-children --call-graph none \
		--fields sample,comm 2>>"$log" | awk '$2 == "measured" { print $1 }'
}

perf_buffer() {
	echo $((512 << 10))
}
