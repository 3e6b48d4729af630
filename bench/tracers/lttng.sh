# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# LTTng.  Its kprobes cannot read arguments or filter: an event holds the
# probe's address, which is as large as the count.  It writes binary records.

# In the order in which they depend on each other.
readonly LTTNG_MODULES=(clock wrapper lib-ring-buffer counter statedump kprobes
	kretprobes uprobes tracer ring-buffer-client-discard
	ring-buffer-metadata-client ring-buffer-client-overwrite
	ring-buffer-client-mmap-discard ring-buffer-client-mmap-overwrite
	ring-buffer-metadata-mmap-client ring-buffer-event-notifier-client
	counter-client-percpu-64-modular counter-client-percpu-32-modular)

lttng_do() {
	LTTNG_HOME=$scratch "$lttng/tools/usr/bin/lttng" --no-sessiond "$@"
}

lttng_start() {
	local module tools=$lttng/tools/usr ready=false

	for module in "${LTTNG_MODULES[@]}"; do
		insmod "$lttng/modules/lttng-$module.ko" || return
		lttng_loaded=("lttng-$module" "${lttng_loaded[@]}")
	done
	trap 'ready=true' USR1
	LTTNG_CONSUMERD64_BIN=$(echo "$tools"/lib/*/lttng/libexec/lttng-consumerd) \
	LTTNG_HOME=$scratch "$tools/bin/lttng-sessiond" --sig-parent &
	lttng_daemon=$!
	until $ready; do
		kill -0 "$lttng_daemon" || return
		sleep 0.5
	done
}

# The daemon unloads some of the modules itself.
lttng_stop() {
	local module

	if [[ -n $lttng_daemon ]]; then
		kill "$lttng_daemon" || true
		wait "$lttng_daemon" || true
	fi
	for module in "${lttng_loaded[@]}"; do
		[[ ! -d /sys/module/${module//-/_} ]] || rmmod "$module"
	done
}

lttng_trace() {
	local contexts=(--type pid --type procname)

	[[ $1 != backtrace ]] || contexts=(--type procname --type callstack-kernel)
	lttng_daemon='' lttng_loaded=()
	trap lttng_stop EXIT
	lttng_start &&
		lttng_do create bench --output "$output" &&
		lttng_do enable-event --kernel --probe vfs_read read &&
		lttng_do add-context --kernel "${contexts[@]}" &&
		lttng_do start && "${@:2}" && lttng_do destroy
}

# Each event holds the task's name.  Decoding them would take the emulator
# much longer than the measurement does.
lttng_arrived() {
	cat "$output"/kernel/channel0_* | tr -c '[:lower:]' '\n' | grep -c measured
}

lttng_buffer() {
	echo $((4 << 20))
}
