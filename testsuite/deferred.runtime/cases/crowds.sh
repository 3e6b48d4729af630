# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
# A machine full of busy tasks.  These need four CPUs, and a clock that counts instructions.

# count_crowd CPUS TASKS HITS SPIN [PARAMETER=VALUE...]
#
# The tasks start together, in $cgroup if that is set, and never sleep.
count_crowd() {
	local each=$(($3 / $2)) task go

	start_counted alone deferred_cpus="$1" "${@:5}"
	mkfifo "$session.go"
	exec {go}<>"$session.go"
	(
		[[ -z ${cgroup-} ]] || echo $BASHPID >"$cgroup/cgroup.procs" || exit
		taskset -pc "$1" $BASHPID >/dev/null
		for ((task = 0; task < $2; task++)); do
			{ read -rn 1 -u "$go" && exec "$modules/hitgen" send count=$each spin="$4"; } &
		done
		printf "%$2s" | tr ' ' x >&"$go"
		wait
	)
	finish
	note "$2 tasks: the rings' peaks were$(awk '$6 == "peak" { printf " %d", $7 }' "$err")"
	nothing_lost
	expect "the count" "$(figure count0)" == $(($2 * each))
}

# The worker needs over half of its CPU, where its fair share is a sixteenth or less.
case_worker_keeps_up_with_a_crowd() {
	count_crowd 0-1 30 150000 "$(by_form 500 500 2500)" deferred_helpers=0
	make_cgroup cpu
	echo 1000 >"$cgroup/cpu.weight"
	count_crowd 0-3 100 250000 "$(by_form 1500 1500 10000)" deferred_helpers=0
}

# Here hits come faster than one thread can run them.  KASAN slows the kernel's part
# and the bodies, so the tasks' own part is scaled with them.
case_helpers_keep_up_with_a_crowd() {
	count_crowd 0-3 100 "$(by_form 500000 500000 200000)" "$(by_form 0 0 2500)"
	make_cgroup cpu
	count_crowd 0-1 30 "$(by_form 300000 300000 100000)" 0
}

# worker_stat N: a field of its stat file, from 1.
worker_stat() {
	cut -d ' ' -f "$1" "/proc/$(pgrep -x "$WORKER")/stat"
}

worker_is_light() {
	hitgen send
	(($(worker_stat 19) == 0))
}

# At nice -20 it would leave another task one part in 88.
case_heavy_worker_leaves_some_time() {
	local TIMEFORMAT=%P share

	start account deferred_cpus=0
	hitgen send count=15000 work=15000 cpu=0 realtime=1
	share=$({ time hitgen send count=0 cpu=0 hold_ms=1500; } 2>&1)
	note "the other task had $share%"
	expect "the worker's nice value" "$(worker_stat 19)" '<' 0
	expect "the worker's scheduling policy" "$(worker_stat 41)" == 0
	expect "the other task's percent" "${share%.*}" '>=' 3
	expect "the other task's percent" "${share%.*}" '<=' 25
	await "the weight to fall" worker_is_light
	finish
}
