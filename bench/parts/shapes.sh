# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What a hit costs in the shapes that real scripts have, beside the estimates.

readonly SHAPE_CASES=(
	{inline,deferred}:{line,start,entry,watched,slow,ustack,syscall,uprobe}
	bpftrace:{line,start,watched,slow,ustack,syscall,uprobe}
)

shapes_run() {
	any_chosen "${SHAPE_CASES[@]}" || return 0
	each_case prepare_case "${SHAPE_CASES[@]}"
	each_case shapes_estimate deferred:{line,start,entry,ustack,syscall,uprobe}
	on_machine 1 shapes_measure
}

# The sum for the script's probes; of one with several routes, the first.  An
# estimate is for the dearest hit, so the shapes that reject theirs have none.
shapes_estimate() {
	local deferred inline

	read -r deferred inline < <(
		"$stap_deferred" -r "$kernel_build" --deferred-explain \
			"$bench/scripts/$2.stp" "$out/workload" | awk '
			$1 == "probe" { first = !seen[$NF]++ }
			$1 == "cost:" && first { deferred += $3; inline += $8 }
			END { print deferred, inline }')
	record deferred "$2" estimate "$deferred" "$unit"
	record inline "$2" estimate "$inline" "$unit"
}

shapes_measure() {
	measure_unprobed
	each_case shapes_case "${SHAPE_CASES[@]}"
}

# Two runs differ in pids, times and addresses, and in what other tasks read.
shapes_output() {
	case $1 in
	watched | slow | ustack) grep -oE ' : [^ ]+\+0x[^ ]*' "$output" |
		grep -E "$([[ $1 == slow ]] && echo 'sample_reads|plain_read' || echo .)" ;;
	start | entry) grep '^measured ' "$output" ;;
	*) grep -E '\b77\b' "$output" | sed -E 's/0x[0-9a-f]+|[0-9]{3,}|^[0-9]+/N/g' ;;
	esac | sort | uniq -c
}

shapes_case() {
	measure_hit "$1" "$2"
	record "$1" "$2" median "${report[median]}" "$unit"
	[[ $2 != line ]] || record "$1" lone median "${report[lone]}" "$unit"
	[[ $1 != bpftrace ]] || return 0
	shapes_output "$2" >"$scratch/$2.$1"
	[[ $1 == inline || ! -e $scratch/$2.inline ]] ||
		diff "$scratch/$2".{inline,deferred} >&2 ||
		die "the deferred output of $2 differs from the inline one"
}
