# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The machine on which the probes go: a guest, or this one.

readonly GUEST_SECONDS=${BENCH_TIMEOUT:-900}

# Sets release, kernel_build and unit.
describe_machine() {
	local description kernel=${BENCH_KERNEL:-cloud}

	case $machine in
	icount) unit=instructions vm_options=(--icount --append maxcpus=1) ;;
	kvm) unit=cycles vm_options=(--accel kvm) ;;
	native) unit=cycles ;;
	*) die "BENCH_MACHINE takes icount, kvm or native, not '$machine'" ;;
	esac

	if [[ $machine == native ]]; then
		((EUID == 0)) ||
			die "BENCH_MACHINE=native loads modules into this kernel; run it as root"
		release=$(uname -r)
		kernel_build=/lib/modules/$release/build
		[[ -d $kernel_build ]] || die "install linux-headers-$release"
		return
	fi
	description=$("$vm" --kernel "$kernel" --debuginfo --describe)
	release=$(sed -n 's/^release=//p' <<<"$description")
	kernel_build=$(sed -n 's/^build=//p' <<<"$description")
	SYSTEMTAP_DEBUGINFO_PATH=$(sed -n 's/^debuginfo=//p' <<<"$description")
	export SYSTEMTAP_DEBUGINFO_PATH
	vm_options+=(--kernel "$kernel")
}

# on_machine CPUS FUNCTION [ARG]...: runs a function of the current part there.
on_machine() {
	local command=("$bench/run" --measure "$work" "${@:2}") name

	for name in machine part unit lttng chosen_tracers chosen_workloads; do
		printf '%s=%q\n' "$name" "${!name}"
	done >"$work/settings"
	if [[ $machine == native ]]; then
		"${command[@]}"
	else
		"$vm" "${vm_options[@]}" --cpus "$1" --memory 2048 --out "$work" \
			--timeout "$GUEST_SECONDS" -- "${command[@]}" </dev/null
	fi
}

# When it counts instructions, QEMU 7.2 lets a second CPU run only if the first
# halts or pauses, and the kernel does neither while it waits for one to start.
# So the guest boots with one CPU, and starts the rest beside a task that pauses.
start_cpus() {
	local switches=(/sys/devices/system/cpu/cpu[1-9]*/online) switch

	[[ -e ${switches[0]} ]] || return 0
	taskset -c 0 "$scratch/workload" relax &
	for switch in "${switches[@]}"; do
		echo 1 >"$switch"
	done
	kill $!
}

# measure WORK FUNCTION [ARG]...: the far end of on_machine.
measure() {
	work=$1
	# shellcheck source=/dev/null
	. "$work/settings"

	# In memory, so that no tracer waits for a disk or for the host's files.
	scratch=$(mktemp -d /dev/shm/bench.XXXXXX)
	trap 'rm -rf "$scratch"' EXIT
	output=$scratch/output log=$scratch/log
	cp -r "$work/modules" "$work/workload" "$scratch"
	cd "$scratch" || exit
	# Under the name that probes on it, and its symbols, were built for.
	workload=${work%/*}/workload
	[[ $machine == native ]] || mount --bind "$scratch/workload" "$workload"

	# Readers share the workload's CPU, whose busy time is the whole cost.
	taskset -pc 0 $$ >/dev/null
	[[ $machine != icount ]] || start_cpus
	"${@:2}"
}
