# shellcheck shell=bash disable=SC2034
# Sourced by ./dev: what each job needs, and how to install it.

debian_jdk=default-jdk-headless
build_packages=(gcc libc6-dev meson ninja-build pkg-config libncurses-dev libcyaml-dev libyaml-dev
    libzstd-dev zlib1g-dev libmicrohttpd-dev libarchive-dev libjansson-dev)
test_packages=("$debian_jdk" libcmocka-dev libvterm-dev zip bzip2 zstd ncurses-term strace binutils
    xz-utils util-linux procps clang-format clang-tidy shellcheck python3-jsonschema python3-yaml
    curl libpcp-mmv1-dev libpcp3-dev g++ zsh fish groff-base)
# tomcat10-common is all of Tomcat but the service, which would listen on every address.
slow_test_packages=(chromium libh2-java tomcat10-common wrk)
bench_packages=(libh2-java time htop btop)
fuzz_packages=(clang libclang-rt-dev)
screenshot_packages=(libh2-java imagemagick pngquant procps librsvg2-bin fonts-dejavu-core)
release_packages=("$debian_jdk" liblzma-dev libbz2-dev dpkg-dev git ncurses-bin xz-utils)
install_test_packages=(debootstrap git mount tmux util-linux)
cross_packages=("$debian_jdk" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
arm64_packages=(libncurses-dev libcyaml-dev libyaml-dev libzstd-dev zlib1g-dev
    libmicrohttpd-dev libarchive-dev liblzma-dev libbz2-dev libcmocka-dev libjansson-dev libvterm-dev)
guest_packages=(qemu-system-x86 qemu-system-arm cpio)
# Inside the guest.
system_packages=(base-files base-passwd bash dash busybox coreutils findutils grep sed mawk gzip
    util-linux mount procps libc-bin libcap2-bin binutils strace ncurses-base openjdk-17-jdk-headless
    libncursesw6 libcyaml1 libzstd1 libarchive13 libjansson4 libcmocka0 libvterm0 podman crun)

conda_jdks=(8 11 21 25)
export HEAPTOP_JDKS=${HEAPTOP_JDKS:-${XDG_CACHE_HOME:-$HOME/.cache}/heaptop}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "dev: that takes root, and there is no sudo" >&2
        return 1
    fi
}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "dev: this is not Debian; assuming the equivalents of these are there: $*" >&2
        return
    fi
    local installed missing=()
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package in "$@"; do
        grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "dev: installing with apt-get: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installed, its package would start a server at once and at every boot. So it is only unpacked.
unpack_prometheus() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/heaptop/prometheus
    if ! command -v promtool >/dev/null && command -v apt-get >/dev/null &&
        [ ! -x "$folder/usr/bin/promtool" ]; then
        echo "dev: unpacking Debian's prometheus into $folder" >&2
        mkdir -p "$folder"
        (
            cd "$folder" || exit
            download=(apt-get download -qq -o APT::Sandbox::User="$(id -un)" prometheus)
            "${download[@]}" 2>/dev/null || { as_root apt-get update -qq && "${download[@]}"; }
            dpkg-deb -x prometheus_*.deb .
            rm prometheus_*.deb
        ) >&2
    fi
    PATH+=:$folder/usr/bin
}

install_jdks() {
    for version in "${conda_jdks[@]}"; do
        local prefix=$HEAPTOP_JDKS/jdk$version
        if [ -x "$prefix/bin/java" ]; then
            continue
        elif command -v micromamba >/dev/null; then
            echo "dev: installing JDK $version from conda-forge into $prefix" >&2
            micromamba create -q -y -p "$prefix" -c conda-forge "openjdk=$version" >&2
        elif [ -n "${CI:-}" ]; then
            echo "dev: CI needs micromamba to install JDK $version" >&2
            return 1
        else
            echo "dev: no micromamba, so the tests on JDK $version are skipped" >&2
        fi
    done
}
