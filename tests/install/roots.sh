# shellcheck shell=bash
# Sourced: fresh Debian roots, and commands run inside a root.

# fresh_root FOLDER: a minimal Debian of this machine's release, from this machine's mirror.
fresh_root() {
    local base=${work:?}/base mirror suite
    if [ ! -d "$base" ]; then
        read -r mirror suite < <(debian_suites | awk '$2 !~ /-/')
        debootstrap --variant=minbase "$suite" "$base" "$mirror" >"$work/debootstrap.log" ||
            fail "debootstrap: $(tail "$work/debootstrap.log")"
        cp /etc/hosts "$base/etc"
        apt-config dump | grep -iE '^Acquire::(https?::|Check-)' >"$base/etc/apt/apt.conf.d/mirror" ||
            true
    fi
    cp -a "$base" "$1"
}

# enter ROOT COMMAND...: ROOT becomes /, with /proc and /dev. The mounts end with the command.
# Not chroot, after which the kernel refuses the user namespaces that some tests need.
# shellcheck disable=SC2016,SC2034
enter=(unshare --mount --kill-child bash -euc '
    mount --bind "$1" "$1"
    cd "$1"
    shift
    mount -t proc proc proc
    mount --rbind /dev dev
    mount --rbind -o ro /sys sys
    pivot_root . .
    umount -l .
    cd /
    unset CI JAVA_HOME HEAPTOP_JDKS LANG LC_ALL TMPDIR "${!XDG_@}" "${!SUDO_@}"
    export HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    exec "$@"' enter)

# enter_alone ROOT COMMAND...: also among no other processes. The shell stays to reap orphans, as
# init would.
# shellcheck disable=SC2034
enter_alone=(unshare --pid --fork --kill-child bash -c '"$@"; exit' init "${enter[@]}")

# enter_empty ROOT COMMAND...: with /proc alone, and no environment but TERM.
# shellcheck disable=SC2016,SC2034
enter_empty=(unshare --mount bash -euc '
    mount -t proc proc "$1/proc"
    exec env -i TERM="${TERM:-}" "$(command -v chroot)" "$@"' enter_empty)

# apt_install ROOT PACKAGE...
apt_install() {
    "${enter[@]}" "$1" apt-get update -qq
    "${enter[@]}" "$1" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${@:2}" >"$work/apt.log" 2>&1 ||
        fail "apt-get install ${*:2}: $(tail "$work/apt.log")"
}

# What would start at boot, but for the chores of procps and man-db, which any usual Debian has.
services_of() {
    find "$1/etc" -type l \( -path '*/rc?.d/*' -o -path '*/systemd/system/*' \) \
        ! -name '*procps' ! -name 'man-db.*' | sort
}
