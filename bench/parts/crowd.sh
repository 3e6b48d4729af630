# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The highest rate that an aggregating script holds, with hits on one CPU and on four.

readonly CROWD_READS=150000 CROWD_RING_KB=256 CROWD_MOST=2048 CROWD_STEP=16

crowd_run() {
	local cpus

	any_chosen deferred:aggregates && [[ $machine == icount ]] || return 0
	quietly "$vm" --fetch-qemu
	prepare_case deferred aggregates
	for cpus in 1 4; do
		on_machine "$cpus" crowd_measure "$cpus"
	done
}

# crowd_holds CPUS RATE: in hits per million instructions of each CPU.  The CPUs take
# equal turns at a million instructions a millisecond.
crowd_holds() {
	local per_ms=$(($2 / $1))
	local ms=$((CROWD_READS / per_ms))

	trace deferred aggregates crowd "$per_ms" "$ms" "$1"
	((report[arrived] == report[wanted] && report["ms"] * 100 <= ms * 102))
}

crowd_measure() {
	local held=0 failed=$CROWD_MOST rate cpu spinners=()

	# A CPU that halted would give its turns to the others.
	for ((cpu = 0; cpu < $1; cpu++)); do
		taskset -c "$cpu" chrt --idle 0 sh -c 'while :; do :; done' &
		spinners+=($!)
	done
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	parameters=(deferred_buffer_kb="$CROWD_RING_KB")
	while ((failed - held > CROWD_STEP)); do
		rate=$(((held + failed) / 2))
		if crowd_holds "$1" "$rate"; then
			held=$rate
		else
			failed=$rate
		fi
	done
	kill "${spinners[@]}"
	record deferred "cpus-$1" rate $((held * $1 * 1000)) events/s
}
