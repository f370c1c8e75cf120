#!/usr/bin/env bash
# cross.sh FOLDER PACKAGE...: unpacks arm64 libraries there, and writes aarch64.ini for Meson.
# Nothing is installed, so the machine's own libraries stay as they are.
set -euo pipefail
# shellcheck source=tools/apt.sh
source "$(dirname "${BASH_SOURCE[0]}")/apt.sh"

folder=$1
shift
sysroot=$folder/sysroot
triplet=aarch64-linux-gnu

# "ARCHIVE SOURCE VERSION PACKAGE" for each of its archives, for the static binary's notice.
# shellcheck disable=SC2016
note_origin() {
    local origin
    origin=$(dpkg-deb -W --showformat '${source:Package} ${source:Version} ${Package}' "$1")
    dpkg-deb --fsys-tarfile "$1" | tar -t | sed -n "s|.*/\(.*\.a\)\$|\1 $origin|p"
}

# The compiler brings its own C library, which must be the only one.
unpack_libraries() {
    echo "dev: unpacking into $sysroot, for arm64: $*" >&2
    private_apt_update "$folder/apt" arm64 deb
    private_apt "$folder/apt" arm64 install --download-only --no-install-recommends -y "$@"
    rm -rf "$sysroot"
    mkdir -p "$sysroot/usr/lib"
    ln -s usr/lib "$sysroot/lib"
    for package in "$folder"/apt/archives/*.deb; do
        case ${package##*/} in
        libc6* | libc-* | linux-libc-dev*) ;;
        lib* | zlib* | nettle*)
            dpkg-deb --fsys-tarfile "$package" | tar -x -C "$sysroot" --keep-directory-symlink
            note_origin "$package" >>"$sysroot/origins"
            ;;
        esac
    done
    find "$sysroot" -type l -lname '/*' -printf '%l %p\n' | while read -r target link; do
        ln -sfn "$sysroot$target" "$link"
    done
    rm -r "$folder/apt"
}

if [ "$(cat "$folder/unpacked" 2>/dev/null)" != "$*" ]; then
    unpack_libraries "$@"
    echo "$*" >"$folder/unpacked"
fi

libraries=$sysroot/usr/lib/$triplet
cat >"$folder/emulate" <<END
#!/bin/sh
exec qemu-aarch64 -L /usr/$triplet -E LD_LIBRARY_PATH='/usr/$triplet/lib:$libraries' "\$@"
END
# For the tests that start the program, which the kernel alone could not run.
cat >"$folder/heaptop" <<END
#!/bin/sh
exec '$folder/emulate' '$folder/../heaptop' "\$@"
END
chmod +x "$folder/emulate" "$folder/heaptop"

cat >"$folder/aarch64.ini" <<END
[binaries]
c = [$(command -v ccache >/dev/null && echo "'ccache', ")'$triplet-gcc']
ar = '$triplet-ar'
strip = '$triplet-strip'
pkgconfig = 'pkg-config'
exe_wrapper = '$folder/emulate'

[built-in options]
c_args = ['-isystem', '$sysroot/usr/include', '-isystem', '$sysroot/usr/include/$triplet']
c_link_args = ['-L$libraries', '-Wl,-rpath-link,$libraries']

[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$libraries/pkgconfig'
emulated_heaptop = '$folder/heaptop'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
