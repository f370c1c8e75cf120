#!/usr/bin/env bash
# includes.sh FOLDER: checks that the includes in a copy of src/ point one way.
set -euo pipefail
cd "$1"

# Among the folders in one folder, each includes only those after it. Those that share a bar never
# include each other. A folder may also include the files above it, and the folders inside it.
declare -A order=(
    [.]='cli ui report analysis export host session view history recording source process frame base'
    [./ui]='dashboard screen widgets|terminal canvas'
    [./ui/widgets]='flame regions|waits|table'
    [./session]='query playback|input'
    [./view]='loader expression'
    [./source]='file masking jvm linux|published|mmv|events|stream'
    [./source/jvm]='agent|areas|event_log|pacing|objects|stacks nmt attach gclog|memory counters gc|options|vm'
)
# These run inside other programs.
apart='agent publish'
curses=ui/terminal/

# place PARENT FOLDER: sets `place` to its number in the order, or to nothing.
place() {
    local rank number=0
    place=
    for rank in ${order[$1]:-}; do
        number=$((number + 1))
        [[ "|$rank|" != *"|$2|"* ]] || place=$number
    done
}

# may_include FOLDER FOLDER: each is relative, and ends in a slash.
may_include() {
    local from=$1 to=$2 parent=. first
    [[ /$to != */../* ]] || return 1
    if [[ " $apart " == *" ${from%%/*} "* ]]; then
        [[ $to == "${from%%/*}"/* || $to == base/ ]]
        return
    fi
    while [[ -n $from && ${from%%/*} == "${to%%/*}" ]]; do
        parent+=/${from%%/*} from=${from#*/} to=${to#*/}
    done
    [[ -n $from && -n $to ]] || return 0
    place "$parent" "${from%%/*}"
    first=$place
    place "$parent" "${to%%/*}"
    [[ -n $first && -n $place ]] && ((first < place))
}

status=0
while read -r file header; do
    if [[ -d ${header%%/*} ]] && ! may_include "${file%/*}/" "${header%/*}/"; then
        echo "lint: $file may not include $header; the order of folders is in $0" >&2
        status=1
    fi
done < <(grep -rE '^\s*#\s*include\s*["<].*/' -- * | sed -E 's/:[^"<]*["<]([^">]*).*/ \1/')
if grep -rlE '#include <(ncursesw?/)?(n?curses|term)\.h' -- * | grep -v "^$curses" >&2; then
    echo "lint: only $curses talks to ncurses" >&2
    status=1
fi
exit "$status"
