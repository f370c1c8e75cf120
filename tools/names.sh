#!/usr/bin/env bash
# names.sh FOLDER: checks the names in a copy of src/. Comments are left out.
set -euo pipefail
cd "$1"

# Each line of code, behind "FILE:".
# shellcheck disable=SC2016
code=$(find . -name '*.[ch]' -printf '%P\n' | sort | xargs awk '
    {
        rest = $0
        line = ""
        while (rest != "") {
            if (in_comment) {
                in_comment = !match(rest, /\*\//)
            } else if (match(rest, /"([^"\\]|\\.)*"|\047([^\047\\]|\\.)\047|\/\*/)) {
                in_comment = substr(rest, RSTART, 2) == "/*"
                line = line substr(rest, 1, in_comment ? RSTART - 1 : RSTART + RLENGTH - 1)
            } else {
                line = line rest
            }
            rest = RSTART > 0 ? substr(rest, RSTART + RLENGTH) : ""
        }
        print FILENAME ":" line
    }')
status=0

# refuse WHY: fails if there is anything on standard input.
refuse() {
    if grep . >&2; then
        echo "lint: $1" >&2
        status=1
    fi
}

# found PATTERN: "FILE:MATCH" for each match in the code. The pattern marks its start with \K.
found() {
    grep -nP "$1" <<<"$code" | cut -d: -f2- | while IFS= read -r line; do
        grep -oP "$1" <<<"$line" | sed "s|^|${line%%:*}:|"
    done || true
}

# The catalogue only describes its names to users.
may_name_collectors='^(source/jvm/|agent/|cli/demo|analysis/advice\.c|frame/catalogue/)'
refuse "only source/jvm/ and analysis/advice.c name a collector or a JVM flag" < <(
    grep -vE "$may_name_collectors" <<<"$code" |
        grep -P '(?<![A-Za-z0-9])(G1|CMS|Serial|Parallel|Epsilon)(?![a-z])|(?i:zgc|shenandoah)|-X(X:|log|m[xsn]|ss)'
)

catalogue=$(grep '^frame/catalogue/' <<<"$code" | grep -oP '\{"\K[^"]+(?=",)' || true)
own_columns=$(grep -oP 'table_(add_column\([^,]*, |new\()"\K[^"]+' <<<"$code" || true)
topics=$(grep -oP '^\w+(?=\.)' <<<"$catalogue" | sort -u | paste -sd '|')
calls='frame_(set|set_text|set_absent|number|text|table|add_table|begin_table)'
calls+='|table_(column|put|put_text|find|find_row|cells|text_at)'
# A cgroup's files and the keys of a report have dots too, and a comparison has its own columns.
other_literals=(gc.log process.info a b)
other_names='^(process/cgroup|source/linux/(memory_limit|pressure)|report/gate)\.c:'
refuse "each name of a metric, table or column must be in frame/catalogue/" < <(
    {
        found "\b($calls)\((?:[^,()]|\([^()]*\))+, \"\K[^\"]+(?=\"[,)])"
        found "\"\K($topics)(\.[a-z_]+)+(?=\")" | grep -vE "$other_names"
    } | awk -F: 'NR == FNR { known[$0] = 1; next } !($2 in known)' \
        <(printf '%s\n' "$catalogue" "$own_columns" "${other_literals[@]}") -
)

headers=$(grep -E '^[^:]*\.h:' <<<"$code" || true)
refuse "a struct or enum has one name, and one header" < <(
    sed -nE 's/^([^:]*):(struct|enum|union) (\w+) \{.*/\3 \1/p' <<<"$headers" |
        awk '$1 in seen { print $1 ": " seen[$1] ", " $2 } { seen[$1] = $2 }'
)

# A function's prefix is its header's name, or else its first word. A module may span a folder.
refuse "a prefix serves one module" < <(
    grep -vE '^(agent|publish)/|:typedef' <<<"$headers" |
        sed -nE 's/^([^:]*)\.h:[a-z][^(=;]*[ *](\w+)\(.*/\1 \2/p' | awk '
        {
            count = split($1, path, "/")
            prefix = index($2 "_", path[count] "_") == 1 ? path[count] : $2
            if (prefix != path[count]) sub(/_.*/, "", prefix)
            depth = path[1] == "source" ? count - 1 : path[1] == "ui" ? 2 : 1
            module = ""
            for (i = 1; i <= depth; i++) module = module path[i] "/"
            if (prefix in owner && owner[prefix] != module) print prefix "_: " owner[prefix] ", " $1
            else owner[prefix] = module
        }'
)
exit "$status"
