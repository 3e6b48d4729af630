# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Runs the workload under a tracer.  Each file in tracers/ gives:
#
#   NAME_trace WORKLOAD COMMAND...   traces COMMAND into $output
#   NAME_arrived WORKLOAD            prints how many of its reads are there
#   NAME_buffer                      prints the default buffer's bytes per CPU
#
# With live=true, a tracer must read its buffer while COMMAND runs.

declare -A report
live=false

# trace TRACER WORKLOAD ARG...: fills report, from the workload with those
# arguments, and adds report[arrived].
trace() {
	local tracer=${1//-/_} name value

	rm -rf "$output" "$scratch/report"
	if ! ("${tracer}_trace" "$2" "$workload" "$scratch/report" "${@:3}") \
		&>"$log" || [[ ! -s $scratch/report ]]; then
		tail -n 20 "$log" >&2
		die "$1 could not trace $2"
	fi
	report=()
	while read -r name value; do
		report[$name]=$value
	done <"$scratch/report"
	[[ $1 == none ]] || report[arrived]=$("${tracer}_arrived" "$2")
}

# trace_all TRACER WORKLOAD ARG...: as trace, but every event must arrive.
trace_all() {
	trace "$@"
	((report[arrived] == report[wanted])) && return
	tail -n 20 "$log" >&2
	die "$1 $2: ${report[arrived]:-none} of ${report[wanted]} events arrived"
}

none_trace() {
	"${@:2}"
}

# count_lines PATTERN
count_lines() {
	grep -cE -- "$1" "$output" || true
}

# Sets unprobed, the median read with no tracer, which the others subtract.
measure_unprobed() {
	trace none line latency 77 "${1:-1}"
	unprobed=${report[median]}
}

# measure_hit TRACER WORKLOAD [THREADS]: leaves in report what a hit adds.
measure_hit() {
	local size=77 name

	[[ ! $2 =~ ^(reject|watched|slow)$ ]] || size=78
	trace_all "$1" "$2" latency "$size" "${3:-1}"
	for name in median p99 max lone; do
		report[$name]=$((${report[$name]} - unprobed))
	done
}
