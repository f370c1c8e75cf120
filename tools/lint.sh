#!/usr/bin/env bash
# lint.sh [--format] [FILE...]: checks, or formats, the given files or else the whole tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A folder includes only itself and those after it.
layers=(cli ui report export session view history recording source frame base)

check_includes() {
    local above='' status=0
    for layer in "${layers[@]}"; do
        if [ -d "src/$layer" ] && grep -rnE "#include \"(\.\.$above)/" "src/$layer"; then
            echo "lint: src/$layer includes a folder above it" >&2
            status=1
        fi
        above+="|$layer"
    done
    if grep -rlE '#include <n?curses' src | grep -vx src/ui/terminal/terminfo.c; then
        echo "lint: only src/ui/terminal/terminfo.c talks to ncurses" >&2
        status=1
    fi
    return "$status"
}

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
check_includes
matching '\.(c|cpp)$' | xargs -r -n 4 -P "$(nproc)" clang-tidy -p build-test --quiet \
    2> >(grep -v 'warnings\? generated' >&2)
