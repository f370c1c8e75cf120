#!/usr/bin/env bash
# run.sh [WAY...]: as root, installs heaptop each way outside the checkout, and uses it.
# The first three take dist/ as `./dev package` left it; the others take the last commit.
set -euo pipefail
shopt -s extglob
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tools/apt.sh
source tools/apt.sh
# shellcheck source=tools/setup.sh
source tools/setup.sh
# shellcheck source=tests/install/roots.sh
source tests/install/roots.sh
# shellcheck source=tests/install/use.sh
source tests/install/use.sh

export LC_ALL=C.UTF-8
work=$(mktemp -d "${TMPDIR:-/var/tmp}/heaptop-install.XXXXXX")

finish() {
    local status=$?
    jvm_stop
    terminal kill-server 2>/dev/null || true
    if [ "$status" -eq 0 ] || [ -z "$(ls "$work")" ]; then
        rm -rf --one-file-system "$work"
    else
        echo "What failed is kept in $work; remove it when you are done." >&2
    fi
}
trap finish EXIT

clone_to() {
    git clone -q --upload-pack='git -c safe.directory="*" upload-pack' "file://$PWD" "$1"
}

# as_written PAGE START: the block of commands in that page whose first line starts so.
as_written() {
    sed -n "\|^$2|,/^\`\`\`/p" "docs/$1" | sed '$d' | grep . || fail "docs/$1 has no '$2'"
}

way_deb() {
    local root=$work/deb commands
    fresh_root "$root"
    cp --parents dist/heaptop_*.deb "$root"
    apt_install "$root" sudo "/$(echo dist/heaptop_*.deb)"
    has_every_part "$root/usr"
    use /tmp/run.heaptop "${enter[@]}" "$root" heaptop
    holds libmicrohttpd12 "${enter[@]}" "$root" sh -c '! heaptop serve --listen 0 2>&1'
    "${enter[@]}" "$root" dpkg --purge heaptop >/dev/null
    [ -z "$(find "$root/usr" -name '*heaptop*')" ] || fail "purging leaves files behind"
    commands=$(as_written install.md 'sudo apt-get install')
    holds 'Setting up heaptop' "${enter[@]}" "$root" sh -ec "$commands" <<<y
    screen_open "${enter_alone[@]}" "$root" heaptop serve --listen 0
    screen_wait 60 'serving http://127.0.0.1:'
    terminal kill-session -t heaptop
}

way_static() {
    local root=$work/static commands
    mkdir -p "$root/proc"
    ln -s "$PWD/dist" "$root"
    commands=$(as_written install.md 'tar -xf')
    holds 'heaptop ' env -C "$root" sh -ec "$commands"
    rm "$root/dist"
    TERM=xterm-256color use /run.heaptop "${enter_empty[@]}" "$root" /heaptop
    dashboard_shows_jvm env TERM=unheard-of "${enter_empty[@]}" "$root" /heaptop replay /run.heaptop
    holds "leaves out 'serve'" sh -c '! "$@" 2>&1' sh "${enter_empty[@]}" "$root" /heaptop serve
}

way_archive() {
    local source=$work/archive prefix=$work/prefix flags
    mkdir "$source"
    tar -xf dist/heaptop-+([0-9.]).tar.gz -C "$source" --strip-components=1
    meson setup "$source/build" "$source" --prefix="$prefix" --libdir=lib -Dtests=disabled >/dev/null
    meson install -C "$source/build" --quiet >/dev/null
    rm -r "$source"
    has_every_part "$prefix"
    use "$work/archive.heaptop" "$prefix/bin/heaptop"
    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs heaptop)
    cc -o "$work/collector" "$prefix/share/heaptop/examples/collector.c" "${flags[@]}" -pthread
    as_written libheaptop.md '#include' >"$work/program.c"
    cc -o "$work/program" "$work/program.c" "${flags[@]}"
    LD_LIBRARY_PATH=$prefix/lib "$work/program"
}

way_clone() {
    clone_to "$work/clone"
    "$work/clone/dev" build
    use "$work/clone.heaptop" "$work/clone/build/heaptop"
}

# Plain Meson, with no JDK, C++ compiler, PCP or other program that only tests need.
way_bare() {
    local root=$work/bare commands
    fresh_root "$root"
    apt_install "$root" "${build_packages[@]}" sudo libcmocka-dev libjansson-dev libvterm-dev
    clone_to "$root/heaptop"
    commands=$(as_written install.md 'meson setup')
    "${enter_alone[@]}" "$root" env -C /heaptop sh -ec "$commands" | grep -v '^\[\|^Installing'
    holds overview "${enter[@]}" "$root" heaptop views
    holds '[       OK ]' cat "$root"/heaptop/*/meson-logs/testlog.txt
}

# readme ROOT USER HOME: its two commands, among no processes but their own.
readme() {
    local root=$1 services
    local shell=("${enter_alone[@]}" "$root" su - "$2" -c)
    services=$(services_of "$root")
    clone_to "$root$3/heaptop"
    "${enter[@]}" "$root" chown -R "$2:" "$3/heaptop"
    screen_open "${shell[@]}" 'cd heaptop && ./dev run'
    screen_wait 1800 HeaptopDemo
    screen_wait 60 LIVE
    screen_quit
    "${shell[@]}" "cd heaptop && ./dev test ${FRESH_TESTS:-}"
    diff <(echo "$services") <(services_of "$root") || fail "a service was enabled"
}

way_fresh-root() {
    fresh_root "$work/fresh-root"
    readme "$work/fresh-root" root /root
}

way_fresh-user() {
    local root=$work/fresh-user
    fresh_root "$root"
    apt_install "$root" sudo
    "${enter[@]}" "$root" useradd --create-home --shell /bin/bash user
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
    readme "$root" user /home/user
}

[ $# -gt 0 ] || set -- deb static archive clone bare fresh-root fresh-user
for way in "$@"; do
    declare -F "way_$way" >/dev/null || fail "there is no way '$way': see ./dev help"
done
for way in "$@"; do
    "way_$way"
    echo "$way: passed"
done
