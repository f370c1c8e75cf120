#!/usr/bin/env bash
# guest.sh ARCHITECTURE BUILD PACKAGES TEST...: runs test programs of that build under Debian's own
# kernel, in an emulated machine that has no network and lives in memory alone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/apt.sh
source "$root/tools/apt.sh"

architecture=$1 build=$2
read -r -a packages <<<"$3"
shift 3
cache=${XDG_CACHE_HOME:-$HOME/.cache}/heaptop/guest-$architecture
run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT

archive() {
    (cd "$1" && find . -print0 | cpio --null --create --format=newc --owner=0:0 --quiet)
}

# The packages are only unpacked, as their scripts cannot run here. guest_init.sh does what matters.
make_system() {
    local tree=$cache/tree
    echo "dev: unpacking Debian for $architecture into $cache" >&2
    rm -rf "$cache"
    private_apt_update "$cache/apt" "$architecture" deb
    private_apt "$cache/apt" "$architecture" install --download-only --no-install-recommends -y \
        "${packages[@]}" "linux-image-$architecture"
    mkdir -p "$tree"/usr/{bin,sbin,lib,lib64}
    ln -s usr/{bin,sbin,lib,lib64} "$tree"
    for package in "$cache"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$tree" --keep-directory-symlink \
            --exclude='./usr/share/doc' --exclude='./usr/share/locale' --exclude='./usr/share/man' \
            --exclude='jmods'
    done
    mv "$tree"/boot/vmlinuz-* "$cache/kernel"
    find "$tree/usr/lib/modules" \( -name zram.ko -o -name zsmalloc.ko -o -name 'lzo*.ko' \) \
        -exec mv -t "$tree/boot" {} +
    rm -r "$tree/usr/lib/modules"
    archive "$tree" >"$cache/system.cpio"
    rm -r "$tree" "$cache/apt"
    echo "${packages[*]}" >"$cache/unpacked"
}

# At the same paths as here, which the tests have built in.
make_checkout() {
    local tree=$run/tree name
    mkdir -p "$tree$root" "$tree$build/host"
    (cd "$root" && cp -r --parents contrib demo docs tests views README.md "$tree$root")
    for name in "$@"; do
        (cd "$build" && cp --parents "tests/${name//\//-}" "$tree$build")
        echo "$build/tests/${name//\//-}" >>"$tree/tests"
    done
    (cd "$build" && find . -type f \( -name heaptop -o -name '*.so*' -o -name '*.jar' \
        -o -path './tests/programs/*' \) ! -path '*.p/*' ! -path './host/*' \
        -exec cp --parents -t "$tree$build" {} +)
    ln -s ../heaptop "$tree$build/host/heaptop"
    echo "${TEST_FILTER:-*}" >"$tree/filter"
    cp "$root/tools/guest_init.sh" "$tree/init"
    chmod -R a+rX "$tree"
    archive "$tree"
}

[ "$(cat "$cache/unpacked" 2>/dev/null)" = "${packages[*]}" ] || make_system
{ cat "$cache/system.cpio" && make_checkout "$@"; } >"$run/initrd"

case $architecture in
amd64) machine=(qemu-system-x86_64 -cpu Nehalem) console=ttyS0 ;;
arm64) machine=(qemu-system-aarch64 -machine virt -cpu cortex-a72) console=ttyAMA0 ;;
esac
"${machine[@]}" -accel tcg,thread=multi -smp 2 -m 4G -nic none -display none -serial stdio \
    -monitor none -no-reboot -kernel "$cache/kernel" -initrd "$run/initrd" \
    -append "console=$console quiet loglevel=1 panic=-1 mitigations=off" </dev/null |
    stdbuf -oL tr -d '\r' | tee "$run/console" |
    grep -avE --line-buffered 'SKIPPED|^needs |^\[=+\]|^\[ RUN|PASSED  \] 0|^$'
grep -qx 'guest: all passed' "$run/console"
