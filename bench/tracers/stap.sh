# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# SystemTap, inline and deferred: a module from scripts/, under stock staprun.

parameters=()

# stap_trace inline|deferred|binary WORKLOAD COMMAND...
stap_trace() {
	if [[ $2 == points-10000 ]]; then
		stap_trace_when_armed "$@"
		return
	fi
	staprun -o "$output" -c "${*:3}" "$scratch/modules/$1-${2/reject/line}"/*.ko \
		"${parameters[@]}"
}

# The command of -c waits a minute at most, and so many probes take longer to set.
stap_trace_when_armed() {
	local session

	staprun -o "$output" "$scratch/modules/$1-$2"/*.ko &
	session=$!
	until [[ -s $output ]]; do
		kill -0 "$session" || return
		dd if=/dev/null bs=77 status=none
		sleep 5
	done
	"${@:3}"
	kill -TERM "$session"
	wait "$session"
}

stap_arrived() {
	case $1 in
	aggregates) awk '$1 == "measured" && $3 == $2 * 77 { print $2 }' "$output" ;;
	start | entry) awk '$1 == "measured" { print $2 }' "$output" ;;
	slow | ustack) count_lines ' : sample_reads\+0x' ;;
	syscall) count_lines '^pread\([0-9]+, 0x[0-9a-f]+, 77, 0\)$' ;;
	*regs) count_lines 'RDX: 0+4d( |$)' ;;
	backtrace | watched) count_lines ' : vfs_read\+0x' ;;
	return) count_lines '^[0-9]+ measured [0-9]+ 0$' ;;
	tracepoint) count_lines '^[0-9]+ measured [0-9]+ 17$' ;;
	*) count_lines '^[0-9]+ measured [0-9]+ 77$' ;;
	esac
}

inline_trace() {
	stap_trace inline "$@"
}

inline_arrived() {
	stap_arrived "$@"
}

inline_buffer() {
	echo $((16 << 20))
}

deferred_trace() {
	stap_trace deferred "$@"
}

deferred_arrived() {
	stap_arrived "$@"
}

binary_trace() {
	stap_trace binary "$@"
}

binary_arrived() {
	"${stap_deferred}-report" "$output" | grep -cE '^[0-9]+ measured [0-9]+ 77$' || true
}

deferred_buffer() {
	echo $((1 << 20))
}
