# The program itself says what fits: see src/cli/completion.h.

function __heaptop_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    for line in ($words[1] --complete $words[2..-1] "$current" 2>/dev/null)
        if test "$line" = :files
            __fish_complete_path "$current" ''
        else
            printf '%s\n' $line
        end
    end
end

complete -c heaptop -f -a '(__heaptop_offers)'
