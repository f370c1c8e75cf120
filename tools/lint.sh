#!/usr/bin/env bash
# lint.sh [--format] [FILE...]: checks, or formats, the given files or else the whole tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# matching PATTERN: the chosen files that match, one a line.
matching() {
    printf '%s\n' "${files[@]}" | grep -E "$1" || true
}

format=false
if [ "${1:-}" = --format ]; then
    format=true
    shift
fi
files=("$@")
if [ ${#files[@]} -eq 0 ]; then
    mapfile -t files < <(find dev .ci demo examples packaging src tests tools -type f | sort)
fi

if $format; then
    matching '\.([ch]|cpp)$' | xargs -r clang-format -i
    exit
fi
matching '\.([ch]|cpp)$' | xargs -r clang-format --dry-run --Werror
matching '(\.(ba)?sh|^dev|^\.ci/run)$' | xargs -r shellcheck -x
tools/includes.sh src
tools/event_texts.sh src
tools/names.sh src
ninja -C build-test --quiet src/libcore.a
tools/circles.sh build-test/src/libcore.a
matching '\.(c|cpp)$' | xargs -r -n 4 -P "$(nproc)" clang-tidy -p build-test --quiet \
    --extra-arg=-fno-caret-diagnostics # or it counts the warnings that it hides
