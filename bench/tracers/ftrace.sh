# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# An ftrace kprobe event, in an instance of its own.  ftrace notes the pid and
# time of every event, and looks the task's name up when the trace is read.

readonly TRACING=/sys/kernel/tracing
readonly INSTANCE=$TRACING/instances/stap_deferred_bench
readonly EVENT_GROUP=stap_deferred_bench

# add_kprobe_event [FIELD]...
add_kprobe_event() {
	# shellcheck disable=SC2016 # the kernel's notation
	echo "p:$EVENT_GROUP/hit vfs_read" 'count=$arg3:u64' "$@" \
		>>"$TRACING/kprobe_events"
}

remove_kprobe_event() {
	echo "-:$EVENT_GROUP/hit" >>"$TRACING/kprobe_events"
}

ftrace_trace() {
	local event=$INSTANCE/events/$EVENT_GROUP/hit fields=() register reader

	if [[ $1 == regs ]]; then
		for register in ax bx cx dx si di bp sp r{8..15} ip flags cs ss; do
			fields+=("%$register")
		done
	fi
	if [[ $1 == return ]]; then
		# shellcheck disable=SC2016 # the kernel's notation
		echo "r:$EVENT_GROUP/hit vfs_read" 'count=$retval:s64' >>"$TRACING/kprobe_events"
	else
		add_kprobe_event "${fields[@]}"
	fi || return
	[[ $1 != tracepoint ]] || event=$INSTANCE/events/raw_syscalls/sys_enter
	trap 'rmdir "$INSTANCE"; remove_kprobe_event' EXIT
	mkdir "$INSTANCE" || return
	echo 0 >"$INSTANCE/options/overwrite"

	case $1 in
	aggregates) ftrace_histograms "$event" "${@:2}" ; return ;;
	backtrace) echo 1 >"$INSTANCE/options/stacktrace" ;;
	reject) echo 'count == 77' >"$event/filter" ;;
	esac

	if $live; then
		# Unfiltered, the reader would trace itself without end.
		echo 'count == 77' >"$event/filter"
		cat "$INSTANCE/trace_pipe" >"$output" &
		reader=$!
	fi
	echo 1 >"$event/enable"
	"${@:2}"
	echo 0 >"$event/enable"
	if $live; then
		kill "$reader"
		wait "$reader"
	fi
	cat "$INSTANCE/trace" >>"$output"
}

# ftrace_histograms EVENT COMMAND...: triggers run with the event disabled.
ftrace_histograms() {
	local triggers=('hist:keys=count.log2'
		'hist:keys=common_pid.execname:values=count') trigger

	for trigger in "${triggers[@]}"; do
		echo "$trigger" >>"$1/trigger"
	done
	"${@:2}"
	cat "$1/hist" >"$output"
	for trigger in "${triggers[@]}"; do
		echo "!$trigger" >>"$1/trigger"
	done
}

ftrace_arrived() {
	case $1 in
	aggregates)
		awk '/common_pid: measured/ && $NF == $(NF - 2) * 77 {
			print $(NF - 2) }' "$output"
		;;
	backtrace) grep -A1 ' count=77$' "$output" | grep -c '<stack trace>' ;;
	return) count_lines '^ *measured-.* count=0$' ;;
	tracepoint) count_lines ' sys_enter: NR 17 \([^,]*, [^,]*, 4d,' ;;
	*) count_lines ' count=77( |$)' ;;
	esac
}

ftrace_buffer() {
	local kb

	mkdir "$INSTANCE"
	read -r kb _ <"$INSTANCE/buffer_size_kb"
	rmdir "$INSTANCE"
	echo $((kb << 10))
}
