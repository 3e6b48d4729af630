# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# An arm64 guest on an x86-64 host.  It cannot run the host's programs, so it gets
# a small /usr of its own, from the same Debian release:
#
#   CACHE/arm64/apt   package lists, so that the host needs no second architecture
#               root  the programs

readonly ARM64_PACKAGES=(bash busybox-static coreutils dash diffutils findutils grep
	kmod libc-bin mawk mount procps sed systemtap-runtime util-linux)

# arm64_apt apt-get|apt-cache ARG...
arm64_apt() {
	local state=$cache/arm64/apt
	local options=(-o APT::Architecture=arm64 -o APT::Architectures=arm64
		-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
		-o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")

	if [[ ! -e $state/updated ]] || { $refresh && [[ $(<"$state/updated") != "$$" ]]; }; then
		mkdir -p "$state"/{lists,archives}/partial
		apt-get -qq "${options[@]}" update >&2 </dev/null ||
			die "cannot fetch the package lists for arm64"
		echo $$ >"$state/updated"
	fi
	"$1" "${options[@]}" "${@:2}"
}

# Sets guest_root.
arm64_find_root() {
	guest_root=$cache/arm64/root
	[[ -L /bin ]] || die "an arm64 guest needs a host whose /bin is a link into /usr"
	[[ ! -d $guest_root ]] || return 0
	mkdir -p "$cache/arm64"
	(
		flock 9
		[[ -d $guest_root ]] || make_whole "$guest_root" make_arm64_root
	) 9>"$cache/arm64/lock" </dev/null >&2
}

make_arm64_root() {
	local folder package

	say "fetching programs for arm64 guests into $cache"
	arm64_apt apt-get -qq install --download-only --no-install-recommends -y \
		"${ARM64_PACKAGES[@]}" || die "cannot download them; try --refresh"
	for folder in bin sbin lib; do
		mkdir -p "$part/usr/$folder"
		ln -s "usr/$folder" "$part"
	done
	for package in "$cache"/arm64/apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$package" |
			tar -x -C "$part" --keep-directory-symlink --no-same-permissions
		rm "$package"
	done
	ln -sf mawk "$part/usr/bin/awk"
	ln -sf dash "$part/usr/bin/sh"
}
