# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Serves the host's folders to the guest over virtiofs: the cloud kernel has no
# other file system that could.

# share_start TAG FOLDER ro|rw: starts a server, and adds to share_args what
# QEMU needs to reach it.
share_start() {
	local socket=$run_dir/$1.sock namespaces=(--mount)

	((EUID == 0)) || namespaces+=(--map-root-user)
	start_helper unshare "${namespaces[@]}" "$vm_dir/share-server" \
		"$2" "$3" "$socket" </dev/null &>"$run_dir/$1.log"
	until [[ -S $socket ]]; do
		if ! kill -0 "$helper" 2>/dev/null; then
			cat "$run_dir/$1.log" >&2
			die "cannot share $2 with the guest; that takes virtiofsd, and" \
				"either root or user namespaces (see 'unshare -r true')"
		fi
		sleep 0.02
	done
	share_args+=(-chardev "socket,id=$1,path=$socket"
		-device "vhost-user-fs-pci,chardev=$1,tag=$1")
}
