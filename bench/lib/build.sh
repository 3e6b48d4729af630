# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Builds, on the host, what a case loads.  The results go to $work/modules.

# prepare_case TRACER WORKLOAD
prepare_case() {
	case $1 in
	inline | deferred | binary) build_script "$1" "$2" ;;
	kprobe) build_own_modules ;;
	lttng) build_lttng ;;
	bpftrace*) need bpftrace ;;
	perf) need perf ;;
	esac
}

need() {
	command -v "$1" >/dev/null ||
		die "$1 is missing; run: scripts/setup bench"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
	"$@" &>"$work/build.log" && return
	tail -n 40 "$work/build.log" >&2
	die "failed: $*"
}

# script_text inline|deferred SCRIPT
script_text() {
	if [[ $1 == inline ]]; then
		sed 's/\.deferred//g' "$bench/scripts/$2.stp"
	else
		cat "$bench/scripts/$2.stp"
	fi
}

# build_script inline|deferred|binary WORKLOAD: SystemTap's own cache makes this quick
# the second time.  It is off with -m, so the module keeps its hashed name.
build_script() {
	local script=$2 options=() extra=() arguments=() module
	local folder=$work/modules/$1-$2

	case $2 in
	reject) script=line folder=$work/modules/$1-line ;;
	uprobe) arguments=("$out/workload") ;;
	slow | ustack) extra=(-d "$out/workload") ;;
	redis-cpu | redis-offcpu) extra=(-d kernel -d "$(realpath "$REDIS")" --ldd -DMAXBACKTRACE=40) ;;
	timed-*) script=timed arguments=("${2#*-}") ;;
	points-*)
		build_own_modules
		script=points
		arguments=("$own_modules/bench_points.ko" "$(point_pattern "${2#*-}")")
		;;
	esac
	[[ ! -d $folder ]] || return 0

	if [[ $1 == inline ]]; then
		options=(-DSTP_NO_OVERLOAD)
	else
		read -ra options <<<"${BENCH_FLAGS:-}"
	fi
	[[ $1 != binary ]] || options+=(--deferred-format=binary)
	say "building $1 $2"
	module=$(cd "$work" && "$stap_deferred" -r "$kernel_build" -p4 \
		"${options[@]}" "${extra[@]}" \
		-e "$(script_text "$1" "$script")" "${arguments[@]}")
	mkdir "$folder"
	(cd "$work" && cp "$module" "$folder")
}

# point_pattern 10|100|1000: one function fewer, since vfs_read is a point too.
point_pattern() {
	local zeros=${1#1} all=0000

	echo "bench_point_${all:${#zeros}}${zeros//0/?}"
}

build_own_modules() {
	mkdir -p "$own_modules"
	cp -pu "$bench"/modules/* "$own_modules"
	[[ ! -f $work/modules/bench_kprobe.ko ]] || return 0
	quietly make -C "$kernel_build" M="$own_modules" modules
	cp "$own_modules"/*.ko "$work/modules"
}

# The packages are unpacked, not installed: one would build modules for the
# host's kernel, and the other would start a daemon that loads them.
build_lttng() {
	local new=$lttng.new

	[[ ! -d $lttng ]] || return 0
	say "building LTTng's modules in $lttng; this takes minutes, once"
	rm -rf "$new"
	mkdir -p "$new/modules"
	cd "$new" || exit
	quietly apt-get -o APT::Sandbox::User="$(id -un)" download \
		lttng-modules-dkms lttng-tools
	dpkg-deb --extract lttng-tools_*.deb tools
	dpkg-deb --extract lttng-modules-dkms_*.deb source
	dpkg-deb --field lttng-modules-dkms_*.deb Version >version

	mv source/usr/src/lttng-modules-* build
	# The tracepoint probes would take most of the time, and go unused.
	# shellcheck disable=SC2016 # make expands it
	echo 'obj-m := $(filter-out lttng-probe-%,$(obj-m))' >>build/src/probes/Kbuild
	(cd build && quietly make -j"$(nproc)" KERNELDIR="$kernel_build" KCFLAGS=-g0)
	find build -name '*.ko' -exec mv -t modules {} +
	rm -r build source ./*.deb
	mv "$new" "$lttng"
}
