# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Chooses the QEMU that runs a guest.
#
# With a thread each, one emulated CPU can keep a translation of code that another
# has since patched.  The kernel sets every kprobe and tracepoint through a passing
# int3, so the guest then hangs or crashes.  Before 8.1 ("accel/tcg: Always lock
# pages before translation") that happens soon: either the CPUs take turns on one
# thread, or Debian's backport runs them, unpacked in CACHE/qemu and not installed.
#
# Later versions still drop a translation before the store that outdates it
# (notdirty_write), which leaves a gap for a busy host to stretch.  Only one
# thread, tcg-single, is free of it.

readonly BACKPORT=usr/bin/qemu-system-x86_64

# emulator_choose kvm|tcg|tcg-single: sets the array emulator to the start of the
# command, and threaded to whether each emulated CPU has a thread.
emulator_choose() {
	threaded=false
	if [[ $arch == arm64 ]]; then
		emulator=(qemu-system-aarch64 -accel "tcg,thread=single")
	elif [[ $1 == kvm ]] || ((cpus == 1)); then
		emulator=(qemu-system-x86_64 -accel "${1%-single}")
	elif [[ $1 == tcg ]] && is_new_enough qemu-system-x86_64; then
		threaded=true emulator=(qemu-system-x86_64 -accel tcg)
	elif [[ $1 == tcg ]] && is_new_enough "$cache/qemu/$BACKPORT"; then
		threaded=true emulator=("$cache/qemu/$BACKPORT" -accel tcg
			-L "$cache/qemu/usr/share/qemu" -L "$cache/qemu/usr/share/seabios")
	else
		emulator=(qemu-system-x86_64 -accel "tcg,thread=single")
	fi
	# That has one thread anyway.  A new QEMU gives its CPUs equal turns.
	! $icount || threaded=false
}

# For a guest that has crashed or hung.
emulator_advise() {
	if $threaded; then
		say "on a busy machine QEMU itself can cause this;" \
			"STAP_DEFERRED_ACCEL=tcg-single rules that out"
	fi
}

# is_new_enough PROGRAM
is_new_enough() {
	[[ $("$1" --version 2>/dev/null </dev/null) =~ version\ ([0-9]+)\.([0-9]+) ]] &&
		((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 801))
}

emulator_fetch() {
	need qemu-system-x86_64 qemu-system-x86
	if is_new_enough qemu-system-x86_64; then
		return
	fi
	mkdir -p "$cache" || die "set STAP_DEFERRED_CACHE to a folder that you can write"
	(
		flock 9
		is_new_enough "$cache/qemu/$BACKPORT" ||
			make_whole "$cache/qemu" unpack_backport
	) 9>"$cache/qemu.lock" </dev/null >&2
}

unpack_backport() {
	local package

	mkdir -p "$part/downloads/lists/partial"
	(cd "$part/downloads" && download_backports qemu-system-x86 qemu-system-data seabios)
	for package in "$part"/downloads/*.deb; do
		dpkg-deb --extract "$package" "$part" ||
			die "cannot unpack ${package##*/}; is there room in $cache?"
	done
	rm -r "$part/downloads"
	if ! is_new_enough "$part/$BACKPORT"; then
		"$part/$BACKPORT" --version || true
		die "the backport does not run here, or is too old; install QEMU 8.1 or later"
	fi
}

# download_backports PACKAGE...: into the working folder.  apt checks signatures
# as ever, but with sources and lists of its own, so the machine's stay as they are.
download_backports() {
	local codename mirror=${DEBIAN_MIRROR:-}
	local apt=(apt-get -q -o "Dir::Etc::SourceList=$PWD/sources.list"
		-o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
		-o Dir::State::status=/dev/null -o "Dir::Cache=$PWD"
		-o "APT::Sandbox::User=$(id -un)")

	command -v apt-get >/dev/null ||
		die "only apt can fetch QEMU; install QEMU 8.1 or later"
	codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	# shellcheck disable=SC2016 # apt expands it.
	[[ -n $mirror ]] || mirror=$(apt-get indextargets --format '$(REPO_URI)' \
		'Label: Debian' "Codename: $codename" | sed -n 1p)
	[[ -n $mirror ]] ||
		die "apt knows no Debian mirror; run 'apt-get update', or set DEBIAN_MIRROR"

	say "fetching QEMU from $codename-backports into $cache"
	echo "deb [arch=amd64 target=Packages] $mirror $codename-backports main" >sources.list
	if ! "${apt[@]}" update || ! "${apt[@]}" download "$@"; then
		die "cannot download QEMU from $codename-backports; set DEBIAN_MIRROR to" \
			"a mirror that has it, or install QEMU 8.1 or later"
	fi
}
