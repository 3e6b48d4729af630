# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A whole program: what tracing takes from redis, with the server, its client
# and the tracer all on one CPU.

# Debian's redis-server is a link to this, which goes by the name it is given.
readonly REDIS=/usr/bin/redis-check-rdb
readonly REDIS_REQUESTS=10000
readonly REDIS_CASES=({inline,deferred,bpftrace}:redis-{log,latency,cpu,offcpu})

redis_run() {
	any_chosen "${REDIS_CASES[@]}" || return 0
	need redis-benchmark
	each_case prepare_case "${REDIS_CASES[@]}"
	on_machine 1 redis_measure
}

# redis_ask ARG...
redis_ask() {
	redis-cli -s "$scratch/redis.sock" "$@"
}

# Prints requests a second.  With more clients, the number that the server takes at
# a time varies, by more than some tracers cost.
redis_load() {
	redis-benchmark -s "$scratch/redis.sock" -t get -c 1 -n "$1" --csv |
		awk -F '"' '$2 == "GET" { printf "%d\n", $4 }'
}

redis_measure() {
	(exec -a redis-server "$REDIS" --port 0 --unixsocket "$scratch/redis.sock" \
		--save '' --appendonly no &>"$scratch/redis.log") &
	server=$!
	until redis_ask ping &>/dev/null; do
		kill -0 "$server" || die "redis did not start: $(<"$scratch/redis.log")"
		sleep 0.1
	done
	redis_load 2000 >/dev/null
	unprobed=$(redis_load "$REDIS_REQUESTS")
	each_case redis_case "${REDIS_CASES[@]}"
	redis_ask shutdown nosave
}

# redis_start TRACER WORKLOAD: sets tracer to its pid.
redis_start() {
	local module=("$scratch/modules/$1-$2"/*.ko)

	rm -f "$output"
	# A background job would ignore the signal that ends it.
	if [[ $1 == bpftrace ]]; then
		bpftrace_needs_no_headers
		env --default-signal=INT bpftrace -o "$output" "$bench/scripts/$2.bt" \
			"$server" &>"$log" &
	else
		env --default-signal=INT staprun -o "$output" -x "$server" \
			"${module[0]}" &>"$log" &
	fi
	tracer=$!
	# Long enough for either to start: an idle guest's clock skips ahead.
	sleep 30
	kill -0 "$tracer" || die "$1 did not start: $(<"$log")"
}

redis_case() {
	local tracer rate lost

	redis_start "$1" "$2"
	rate=$(redis_load "$REDIS_REQUESTS")
	kill -INT "$tracer"
	wait "$tracer" || die "$1 failed: $(tail -n 5 "$log")"
	(($(wc -l <"$output") > 5)) || die "$1 saw nothing of redis"
	lost=$(cat "$log" "$output" | sed -En \
		's/^WARNING: deferred: ([0-9]+) hits lost in all/\1/p; s/^Lost ([0-9]+) events/\1/p
		s/^WARNING: There were ([0-9]+) transport failures.*/\1/p
		s/^WARNING: Number of errors: 0, skipped probes: ([0-9]+)/\1/p' |
		awk '{ sum += $1 } END { print sum + 0 }')
	record none "$2" rate "$unprobed" per-second
	record "$1" "$2" rate "$rate" per-second
	record "$1" "$2" lost "$lost" hits
}
