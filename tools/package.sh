#!/usr/bin/env bash
# package.sh BUILD [CROSS_BUILD]: fills dist/ from a finished build whose prefix is /usr, and adds
# the static binary of a build for arm64.
set -euo pipefail
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tools/apt.sh
source tools/apt.sh

build=$(realpath "$1")
dist=$PWD/dist
work=$build/staging
version=$("$build/heaptop" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)

# fill FILE NAME=VALUE...: prints the file with each @NAME@ replaced.
fill() {
    local text
    text=$(<"$1")
    for pair in "${@:2}"; do
        text=${text//"@${pair%%=*}@"/"${pair#*=}"}
    done
    echo "$text"
}

# archive FOLDER SUFFIX
archive() {
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -acf "$dist/$1.$2" "$1"
}

make_source_archive() {
    if [ ! -e .git ]; then
        echo "package: this is no git checkout, so there is no source archive" >&2
        return
    fi
    # From the working tree, so that the source is that of the binaries.
    git ls-files -z | tar --null -T - --transform "s|^|heaptop-$version/|S" \
        --owner=0 --group=0 --numeric-owner -czf "$dist/heaptop-$version.tar.gz"
}

maintainer() {
    if [ -n "${DEBEMAIL:-}" ] || [ ! -e .git ]; then
        echo "${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>"
    else
        git log -1 --format='%an <%ae>'
    fi
}

# dpkg-shlibdeps wants to stand in a source package.
shared_libraries_of() (
    mkdir -p "$work/debian"
    cd "$work"
    touch debian/control
    mapfile -t programs < <(find "$1" -type f \( -path '*/bin/*' -o -name '*.so*' \))
    dpkg-shlibdeps -O --warnings=0 "${programs[@]}" | sed 's/^shlibs:Depends=//'
)

make_deb() {
    local tree=$work/deb depends
    meson install -C "$build" --no-rebuild --quiet --destdir "$tree"
    mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"
    gzip -9n "$tree/usr/share/man/man1/heaptop.1"
    cp LICENSE "$tree/usr/share/doc/heaptop/copyright"
    find "$tree" -type f -name '*.so*' -exec chmod 644 {} +
    mkdir "$tree/DEBIAN"
    depends=$(shared_libraries_of "$tree")
    fill packaging/debian/control VERSION="$version" ARCHITECTURE="$architecture" \
        MAINTAINER="$(maintainer)" SIZE="$(du -sk "$tree" | cut -f 1)" DEPENDS="$depends" \
        >"$tree/DEBIAN/control"
    echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
    echo "libheaptop 1 heaptop (>= $version)" >"$tree/DEBIAN/shlibs"
    (cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$tree" "$dist/heaptop_${version}_$architecture.deb" \
        >/dev/null
}

# "SOURCE VERSION COPYRIGHT_FILE" for an archive: a cross build has unpacked some for itself.
# shellcheck disable=SC2016
origin_of() {
    local sysroot=${1%%/usr/lib/*} package
    if [ -f "$sysroot/origins" ]; then
        awk -v file="${1##*/}" -v doc="$sysroot/usr/share/doc" \
            '$1 == file { print $2, $3, doc "/" $4 "/copyright" }' "$sysroot/origins"
        return
    fi
    package=$(dpkg-query -S "$1" | sed 's/: .*//')
    # A cross toolchain's packages are made from another's source, which they name.
    dpkg-query -W -f '${Built-Using}\n' "$package" | tr -d '(=),' | grep -oE 'glibc +[^ ]+' |
        sed "s|\$| /usr/share/doc/$package/copyright|" | grep . ||
        dpkg-query -W -f '${source:Package} ${source:Version} /usr/share/doc/${Package}/copyright\n' \
            "$package"
}

# For each archive that the linker took code from.
linked_packages() {
    grep -oE '^/[^ (]*\.a\(' "$1/packaging/static/heaptop.map" | tr -d '(' | sort -u |
        xargs realpath | grep -v '/libcore\.a$' | while read -r library; do
        origin_of "$library"
    done | sort -u -k 1,1
}

# The LGPL asks that the source of glibc goes with the static binary.
make_static_sources() {
    local tree=$work/$1-sources glibc
    glibc=$(awk '$1 == "glibc" { print $1 "=" $2 }' "$work/linked")
    mkdir "$tree"
    if private_apt_update "$build/apt" "$architecture" deb-src &&
        (cd "$tree" && private_apt "$build/apt" "$architecture" source --download-only "$glibc"); then
        archive "$1-sources" tar
    else
        echo "package: the mirror does not give the source of $glibc." \
            "You may use $1, but not pass it on without that:" \
            "upgrade the C library, and package again" >&2
    fi
}

# make_static BUILD MACHINE STRIP
make_static() {
    local static=heaptop-$version-static-$2 source copyright
    local tree=$work/$static
    mkdir -p "$tree/licenses"
    "$3" -o "$tree/heaptop" "$1/packaging/static/heaptop"
    cp LICENSE "$tree"
    linked_packages "$1" >"$work/linked"
    {
        fill packaging/static/NOTICE VERSION="$version" SOURCES="$static-sources.tar"
        awk '{ printf "    %-12s %s\n", $1, $2 }' "$work/linked"
    } >"$tree/NOTICE"
    while read -r source _ copyright; do
        cp "$copyright" "$tree/licenses/$source"
    done <"$work/linked"
    cp /usr/share/common-licenses/{LGPL-2.1,GPL-3} "$tree/licenses"
    archive "$static" tar.gz
    make_static_sources "$static"
}

rm -rf "$work" "$dist"
mkdir -p "$work" "$dist"
make_source_archive
make_deb
make_static "$build" "$(uname -m)" strip
if [ $# -gt 1 ]; then
    mkdir "$dist/arm64"
    dist=$dist/arm64 make_static "$(realpath "$2")" aarch64 aarch64-linux-gnu-strip
fi
(cd "$dist" && find -- * -name 'heaptop*' | sort | xargs sha256sum >SHA256SUMS)
du -ah dist/*
