# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Choosing cases, running them and keeping their figures.

say() {
	printf 'bench: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# record TRACER WORKLOAD METRIC VALUE UNIT
record() {
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$part" "$@" >>"$work/rows"
	printf '%-9s %-16s %-12s %-14s %12s %s\n' "$part" "$@"
}

# median FILE: of the numbers on its lines.
median() {
	sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int(NR / 2) + 1] }'
}

# listed WORD LIST: an empty list has everything.
listed() {
	[[ -z $2 || " $2 " == *" $1 "* ]]
}

# chosen TRACER WORKLOAD
chosen() {
	listed "$1" "$chosen_tracers" && listed "$2" "$chosen_workloads"
}

# any_chosen TRACER:WORKLOAD...
any_chosen() {
	local item

	for item; do
		! chosen "${item%:*}" "${item#*:}" || return 0
	done
	return 1
}

# each_case FUNCTION TRACER:WORKLOAD...: calls FUNCTION TRACER WORKLOAD for the
# chosen cases.  One that fails is noted, and the others still run.
each_case() {
	local function=$1 item

	for item in "${@:2}"; do
		chosen "${item%:*}" "${item#*:}" || continue
		attempt "$item" "$function" "${item%:*}" "${item#*:}"
	done
}

# attempt NAME COMMAND...: `set -e` has no effect under `if` or `||`, so it is
# lifted here and set again inside.
attempt() {
	local status

	set +e
	(
		set -e
		"${@:2}"
	)
	status=$?
	set -e
	((status == 0)) || echo "$part $1" >>"$work/failures"
}
