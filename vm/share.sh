# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Serves the host's folders to the guest over virtiofs: the cloud kernel has no
# other file system that could.

# Sets share_namespaces to the options for unshare.
choose_namespaces() {
	share_namespaces=(--mount)
	((EUID != 0)) || return 0
	share_namespaces+=(--map-root-user)

	# virtiofsd must drop supplementary groups, which the kernel allows only
	# in a namespace that newgidmap has set up.
	grep -q '^Groups:.*[0-9]' /proc/self/status || return 0
	need newgidmap uidmap
	share_namespaces+=(--map-auto)
	unshare "${share_namespaces[@]}" true ||
		die "you need a range in /etc/subuid and /etc/subgid, and user" \
			"namespaces; see --add-subuids and --add-subgids in usermod(8)"
}

# share_start TAG FOLDER ro|rw: starts a server, and adds to share_args what
# QEMU needs to reach it.
share_start() {
	local socket=$run_dir/$1.sock

	start_helper unshare "${share_namespaces[@]}" "$vm_dir/share-server" \
		"$2" "$3" "$socket" </dev/null &>"$run_dir/$1.log"
	until [[ -S $socket ]]; do
		if ! kill -0 "$helper" 2>/dev/null; then
			cat "$run_dir/$1.log" >&2
			die "cannot share $2 with the guest; that takes virtiofsd, and" \
				"either root or user namespaces (try 'unshare -r true')"
		fi
		sleep 0.02
	done
	share_args+=(-chardev "socket,id=$1,path=$socket"
		-device "vhost-user-fs-pci,chardev=$1,tag=$1")
}
