#!/usr/bin/env bash
# circles.sh LIBRARY: checks that the object files of a static library use each other in no circle.
set -euo pipefail

# Prints "USER OWNER" for each symbol that one file takes from another.
uses() {
    nm --extern-only --print-file-name "$1" | awk '
        { count = split($1, path, /[:\/]/); file = path[count - 1] }
        $(NF - 1) == "U" { used[file, $NF] = 1 }
        $(NF - 1) != "U" { owner[$NF] = file }
        END {
            for (pair in used) {
                split(pair, part, SUBSEP)
                if (part[2] in owner) print part[1], owner[part[2]]
            }
        }'
}

if ! uses "$1" | tsort >/dev/null; then
    echo "lint: these files call each other in a circle" >&2
    exit 1
fi
