# shellcheck shell=bash
# Sourced: fetches from this machine's Debian mirror without changing what the machine has.

# Each line is "ADDRESS SUITE".
debian_suites() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
        'Origin: Debian' 'Identifier: Packages' 'Component: main' | awk '!seen[$0]++' | grep . ||
        { echo "dev: apt knows no Debian mirror; run apt-get update" >&2 && return 1; }
}

# private_apt FOLDER ARCHITECTURE ARGUMENT...: an apt-get to which nothing is installed.
private_apt() {
    local folder=$1 architecture=$2
    shift 2
    apt-get -qq -o Dir::State="$folder" -o Dir::State::status=/dev/null -o Dir::Cache="$folder" \
        -o Dir::Etc::sourcelist="$folder/sources.list" -o Dir::Etc::sourceparts=- \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@"
}

# private_apt_update FOLDER ARCHITECTURE deb|deb-src
private_apt_update() {
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    mkdir -p "$1/lists/partial" "$1/archives/partial"
    debian_suites | sed "s|.*|$3 [signed-by=$keyring] & main|" >"$1/sources.list"
    private_apt "$1" "$2" update
}
