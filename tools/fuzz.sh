#!/usr/bin/env bash
# fuzz.sh [--keep] [NAME] [SECONDS]: runs one fuzz target, or each in turn. `./dev fuzz` builds it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

kept=tests/fuzz/corpus
work=build-fuzz/fuzzing
export LC_ALL=C.UTF-8 TZ=UTC UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
export ASAN_OPTIONS=quarantine_size_mb=16:malloc_context_size=8

fuzzer() {
    FUZZ_TARGET=$name build-fuzz/tests/fuzzer -timeout=120 -rss_limit_mb=2048 -len_control=0 \
        -artifact_prefix="$work/$name-" "$@"
}

# Fails unless it runs to the end. What it finds stays in the work folder for the next run.
explore() {
    mkdir -p "$work/$name"
    tar -xJf "$kept/$name.tar.xz" -C "$work/$name"
    if ! fuzzer -max_total_time="$seconds" -print_final_stats=1 "$work/$name" \
        2>"$work/$name.log"; then
        tail -n 60 "$work/$name.log" >&2
        echo "fuzz: $name failed; its log and the input are in $work" >&2
        return 1
    fi
    awk -v name="$name" '$2 == "DONE" { print name ": " substr($1, 2) " runs, " $4 " edges" }' \
        "$work/$name.log"
}

# Keeps a few inputs that reach all the same code, and each one that has ever failed.
keep() {
    local least=$work/$name.least
    rm -rf "$least"
    mkdir "$least"
    fuzzer -set_cover_merge=1 -use_counters=0 "$least" "$work/$name" 2>"$work/$name.merge.log"
    find "$work" -maxdepth 1 -name "$name-*" ! -name '*-slow-unit-*' -exec cp -t "$least" {} +
    find "$work/$name" -name "$name-*" -exec cp -t "$least" {} +
    find "$least" -type f -printf '%s %f\n' | sort -n | cut -d' ' -f2 |
        tar -C "$least" --format=ustar --owner=0 --group=0 --numeric-owner --mtime=@0 -cT - |
        xz -9 >"$kept/$name.tar.xz"
}

keeping=false
if [ "${1:-}" = --keep ]; then
    keeping=true
    shift
fi
mapfile -t names < <(basename -s .tar.xz "$kept"/*.tar.xz)
if [[ ${1:-0} != [0-9]* ]]; then
    [ -f "$kept/$1.tar.xz" ] || { echo "fuzz: no target $1; there are: ${names[*]}" >&2 && exit 2; }
    names=("$1")
    shift
fi
seconds=${1:-60}
status=0
for name in "${names[@]}"; do
    if ! explore; then
        status=1
    elif $keeping; then
        keep
    fi
done
exit "$status"
