# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
# The repairs to the stock runtime, on a script that defers nothing.

# With -c, a process probe sees only the command and its children.
case_repaired_task_work() {
	new_session
	staprun -c "sh -c '$modules/hitgen send && $modules/hitgen send'" \
		"$modules/ordinary.ko" >"$out" 2>"$err" || fail "staprun failed"
	expect "uprobe hits" "$(figure mains)" == 2
}

case_repaired_relay_framing() {
	start ordinary
	hitgen send count=5000 cpu=0
	await "the last line" grep -q '^hit 4999 ' "$out"
	finish
	awk 'BEGIN { for (i = 0; i < 5000; i++)
		printf "hit %d %" (i % 61 + 1) "s\n", i, "x" }' >"$tmp/expected"
	grep -v '^= ' "$out" | cmp - "$tmp/expected" >&2 || exit
}

case_repaired_user_reads() {
	start ordinary
	hitgen spin stream=1 hold_ms=500
	finish
	expect "reads from an interrupt" "$(figure sampled)" '>' 0
	expect "faults" "$(figure faults)" == 0
}
