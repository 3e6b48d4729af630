# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# bpftrace, on a kprobe and on the cheaper fentry trampoline (kfunc), which
# needs BTF and has no registers to give.

# For a tracepoint it takes the types from BTF, but still opens this one header.
bpftrace_needs_no_headers() {
	export BPFTRACE_KERNEL_SOURCE=$scratch/no-headers
	install -D /dev/null "$BPFTRACE_KERNEL_SOURCE/include/linux/kconfig.h"
}

# bpftrace_run PROBE COUNT WORKLOAD COMMAND...
bpftrace_run() {
	local action

	case $3 in
	aggregates) action="@sizes = hist($2); @by_name[comm] = stats($2)" ;;
	backtrace) action='printf("hit%s\n", kstack)' ;;
	*) action='printf("%d %s %lu %d\n", pid, comm, nsecs, '"$2)" ;;
	esac
	bpftrace -o "$output" -c "${*:4}" -e "$1 /$2 == 77/ { $action; }"
}

# A shape with a program of its own in scripts/ names the workload WORKLOAD.
bpftrace_trace() {
	if [[ -f $bench/scripts/$1.bt ]]; then
		bpftrace_needs_no_headers
		bpftrace -o "$output" -c "${*:2}" -e "$(sed "s|WORKLOAD|$workload|" "$bench/scripts/$1.bt")"
	else
		bpftrace_run kprobe:vfs_read arg2 "$@"
	fi
}

bpftrace_arrived() {
	case $1 in
	aggregates) sed -n 's/^@by_name\[measured\]: count \([0-9]*\), average 77,.*/\1/p' "$output" ;;
	start) sed -n 's/^@latency\[measured\]: count \([0-9]*\),.*/\1/p' "$output" ;;
	slow | ustack) count_lines '^stack$' ;;
	syscall) count_lines '^pread\([0-9]+, [^,]+, 77, 0\)$' ;;
	backtrace | watched) count_lines '^ +vfs_read\+' ;;
	*) count_lines '^[0-9]+ measured [0-9]+ 77$' ;;
	esac
}

bpftrace_buffer() {
	echo $((256 << 10))
}

bpftrace_fentry_trace() {
	bpftrace_run kfunc:vfs_read 'args->count' "$@"
}

bpftrace_fentry_arrived() {
	bpftrace_arrived "$@"
}
