#!/usr/bin/env bash
# package.sh BUILD: fills dist/ from a finished build whose prefix is /usr.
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
static=heaptop-$version-static-$(uname -m)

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

# "SOURCE VERSION PACKAGE" for each archive that the linker took code from.
# shellcheck disable=SC2016
linked_packages() {
    grep -oE '^/(usr/)?lib[^(]*\.a\(' "$build/packaging/static/heaptop.map" | tr -d '(' | sort -u |
        xargs realpath | xargs dpkg-query -S | sed 's/: .*//' |
        xargs dpkg-query -W -f '${source:Package} ${source:Version} ${Package}\n' | sort -u -k 1,1
}

make_static() {
    local tree=$work/$static source package
    mkdir -p "$tree/licenses"
    strip -o "$tree/heaptop" "$build/packaging/static/heaptop"
    cp LICENSE "$tree"
    linked_packages >"$work/linked"
    {
        fill packaging/static/NOTICE VERSION="$version" SOURCES="$static-sources.tar"
        awk '{ printf "    %-12s %s\n", $1, $2 }' "$work/linked"
    } >"$tree/NOTICE"
    while read -r source _ package; do
        cp "/usr/share/doc/$package/copyright" "$tree/licenses/$source"
    done <"$work/linked"
    cp /usr/share/common-licenses/{LGPL-2.1,GPL-3} "$tree/licenses"
    archive "$static" tar.gz
}

# The LGPL asks that the source of glibc goes with the static binary.
make_static_sources() {
    local tree=$work/$static-sources glibc
    glibc=$(awk '$1 == "glibc" { print $1 "=" $2 }' "$work/linked")
    mkdir "$tree"
    if private_apt_update "$build/apt" "$architecture" deb-src &&
        (cd "$tree" && private_apt "$build/apt" "$architecture" source --download-only "$glibc"); then
        archive "$static-sources" tar
    else
        echo "package: the mirror does not give the source of $glibc." \
            "You may use the static binary, but not pass it on without that:" \
            "upgrade libc6-dev, and package again" >&2
    fi
}

rm -rf "$work" "$dist"
mkdir -p "$work" "$dist"
make_source_archive
make_deb
make_static
make_static_sources
(cd "$dist" && sha256sum heaptop* >SHA256SUMS)
du -h dist/*
