#!/usr/bin/env bash
# event_texts.sh FOLDER: checks that, in a copy of src/, only the parsers compare an event's text.
set -euo pipefail
cd "$1"

parsers='^\./(frame/event_type\.c|source/jvm/(gclog|event_log|gc)/)'
comparing='text_(equals|starts_with|ends_with|after)|strn?(case)?cmp|str(case)?str|memcmp'

status=0
while read -r file; do
    # What the file declares as events, and the members of other structs that hold one.
    events=$({
        printf '%s\n' event worst exit events
        grep -oP 'struct event \**(const )?\K\w+' "$file" || true
    } | sort -u | paste -sd '|')
    text="\b($events)(\[[^]]*\])?(->|\.)(name|cause|detail)\b"
    if grep -zoP "\b($comparing)\((?:[^();]|\([^();]*\))*?$text" "$file" | tr '\0' '\n' >&2; then
        echo "lint: ${file#./} compares an event's text; use its type (frame/event_type.h)" >&2
        status=1
    fi
done < <(grep -rlE --include='*.[ch]' "\b($comparing)\(" . | grep -vE "$parsers")
exit "$status"
