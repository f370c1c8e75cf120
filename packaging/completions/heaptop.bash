# shellcheck shell=bash
# The program itself says what fits: see src/cli/completion.h.

_heaptop() {
    local words=() word offer
    # bash splits --view=gc into three words, and replaces only the last.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        [ "$word" = = ] || words+=("$word")
    done
    [ "${COMP_WORDS[COMP_CWORD]}" != = ] || words+=('')

    COMPREPLY=()
    while IFS=$'\t' read -r offer _; do
        if [ "$offer" = :files ]; then
            compopt -o default
        else
            printf -v offer %q "$offer"
            COMPREPLY+=("$offer")
        fi
    done < <("${1/#\~/$HOME}" --complete "${words[@]}" 2>/dev/null)
}

complete -F _heaptop heaptop
