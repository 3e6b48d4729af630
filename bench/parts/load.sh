# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The whole cost of an event, reader and all, and the highest rate that one CPU
# holds with no loss.

readonly LOAD_CASES=({deferred,binary,inline,ftrace,perf,lttng,bpftrace}:line)
readonly GENTLE_PER_MS=20 GENTLE_MS=2000 TRIAL_MS=400 MAX_TRIALS=7

load_run() {
	any_chosen "${LOAD_CASES[@]}" || return 0
	each_case prepare_case "${LOAD_CASES[@]}"
	on_machine 1 load_measure
}

load_measure() {
	live=true
	trace none line paced "$GENTLE_PER_MS" "$GENTLE_MS"
	unprobed_busy=${report[busy]}
	each_case load_case "${LOAD_CASES[@]}"
}

load_case() {
	trace_all "$1" "$2" paced "$GENTLE_PER_MS" "$GENTLE_MS" "$output"
	# What was still in a buffer has not been paid for.  perf and LTTng keep
	# some until they stop, but spend next to nothing on writing it.
	if [[ ! $1 =~ ^(perf|lttng)$ ]] &&
		((report["written"] * 100 < $(stat -c %s "$output") * 99)); then
		die "$1 had not written its output when the count ended"
	fi
	record "$1" "$2" whole \
		$(((report[busy] - unprobed_busy) / report[wanted])) "$unit"
	record "$1" "$2" disk $(($(du -sb "$output" | cut -f 1) / report[wanted])) bytes
	[[ ${BENCH_RATE:-yes} == no ]] || find_rate "$1" "$2"
}

# The reads per ms that would keep the CPU 97% busy, going by the last trace.
ceiling() {
	echo $((report[wanted] * 970000 / report["busy_ns"]))
}

# A buffer can hide a reader that falls behind for as long as a trial lasts.  So
# a rate is held only if the work, backlog included, also fitted in that time.
rate_held() {
	trace "$1" "$2" paced "$3" "$TRIAL_MS" "$output"
	((report[arrived] == report[wanted] && report["busy_ns"] <= TRIAL_MS * 1000000))
}

# Follows the ceiling up, since batches get cheaper as they grow, and bisects
# after a failure.  Stops within 5%.
find_rate() {
	local held=$GENTLE_PER_MS failed=0 rate trial

	rate=$(ceiling)
	for ((trial = 0; trial < MAX_TRIALS && rate * 100 > held * 105; trial++)); do
		if rate_held "$1" "$2" "$rate"; then
			held=$rate
			rate=$(ceiling)
		else
			failed=$rate
			((report[arrived] != report[wanted])) || rate=$(ceiling)
		fi
		((failed == 0 || rate < failed)) || rate=$(((held + failed) / 2))
	done
	record "$1" "$2" rate $((held * 1000)) events/s
}
