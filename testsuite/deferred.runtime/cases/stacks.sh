# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
# What waits for a body or a return: user stacks, and calls that sleep.

# With a target, SystemTap knows the mappings of that process tree alone.
case_deep_user_stack_is_cut_and_counted() {
	new_session
	staprun -c "$modules/hitgen send count=3" "$modules/stacks.ko" \
		>"$out" 2>"$err" || fail "staprun failed"
	expect "marks" "$(grep -cx ' (cut)' "$out")" == 3
	expect "first frames" "$(grep -Ec ' : (syscall|fallocate)' "$out")" == 3
	said "^WARNING: deferred: 3 user stacks were cut.*DEFERRED_USTACK_BYTES"
}

case_a_thousand_calls_sleep_at_once() {
	start_counted stacks
	hitgen crowd count=1000 cpu=0 realtime=1
	finish
	nothing_lost
	expect "returns" "$(figure returns)" == 1000
	expect "returns with their own entry values" "$(figure same)" == 1000
}
