# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Packs what the guest needs before it can see the host's files, and its job.

# initramfs_make FILE
initramfs_make() {
	local tree=$1.d busybox

	need busybox busybox-static
	busybox=$(command -v busybox)
	if ldd "$busybox" &>/dev/null; then
		die "$busybox is not static; on Debian, run: apt-get install busybox-static"
	fi

	mkdir -p "$tree"/{bin,dev,drivers,host,proc}
	if [[ -n $guest_root ]]; then
		cp "$guest_root/bin/busybox" "$tree/bin"
		ln -s "/host$guest_root/usr" "$tree/guest-usr"
	else
		cp "$busybox" "$tree/bin"
	fi
	ln -s busybox "$tree/bin/sh"
	install -m 755 "$vm_dir/guest-init" "$tree/init"
	cp "$vm_dir/guest-run" "$tree"
	[[ -z $kernel_root ]] || copy_drivers "$tree/drivers"
	write_job >"$tree/job"
	(cd "$tree" && find . | "$busybox" cpio -o -H newc -R 0:0 2>/dev/null) >"$1"
	rm -r "$tree"
}

# Numbers the files, so that a wildcard gives the order in which to load them.
copy_drivers() {
	local verb file number=100

	need modprobe kmod
	while read -r verb file _; do
		[[ $verb == insmod ]] || continue
		case $file in
		*.xz) busybox xzcat "$file" ;;
		*) cat "$file" ;;
		esac >"$1/$((number++)).ko"
	done < <(modprobe -C /dev/null -d "$kernel_root" -S "$release" -a \
		--show-depends virtio_pci virtio_console virtiofs overlay |
		awk '!seen[$0]++')
}

# The job is bash's own quoting of the values, so no text is ever run as code.
write_job() {
	local entry environment=()

	while IFS= read -r -d '' entry; do
		case $entry in
		# These name places or users that the guest does not have.
		TMPDIR=* | XDG_RUNTIME_DIR=* | SUDO_*) ;;
		*) environment+=("$entry") ;;
		esac
	done < <(env -0)

	echo "job_command=(${guest_command[*]@Q})"
	echo "job_environment=(${environment[*]@Q})"
	printf '%s=%q\n' job_cwd "$(pwd -P)" job_out "$out_dir" \
		job_modules "${kernel_root:+$kernel_root/lib/modules/$release}" \
		job_build "$kernel_build" job_release "$release" \
		job_host_uid "$EUID"
}
