#!/usr/bin/env bash
# includes.sh FOLDER: checks that the includes in a copy of src/ point one way.
set -euo pipefail
cd "$1"

# A folder includes only itself and those after it.
layers='cli ui report analysis export host session view history recording source process frame base'
curses=ui/terminal/

allowed_in() {
    case " $layers " in
    *" $1 "*) echo "$1${layers#*"$1"}" ;;
    *) echo "$1 base" ;; # these run inside other programs
    esac
}

folders=(*/)
folders=("${folders[@]%/}")
status=0
for folder in "${folders[@]}"; do
    forbidden='([^">]*/)?\.\.'
    for other in "${folders[@]}"; do
        [[ " $(allowed_in "$folder") " == *" $other "* ]] || forbidden+="|$other"
    done
    if grep -rnE "^\s*#\s*include\s*[\"<]($forbidden)/" "$folder" >&2; then
        echo "lint: $folder/ may include only $(allowed_in "$folder")" >&2
        status=1
    fi
done
if grep -rlE '#include <(ncursesw?/)?(n?curses|term)\.h' "${folders[@]}" | grep -v "^$curses" >&2; then
    echo "lint: only $curses talks to ncurses" >&2
    status=1
fi
exit "$status"
