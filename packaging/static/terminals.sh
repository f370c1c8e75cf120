#!/bin/sh
# Build step: prints the descriptions of the common terminals as C, after the usual folders.
set -eu
echo '#include "carried.h"'
echo 'const char terminal_descriptions[] = "/etc/terminfo:/lib/terminfo:/usr/share/terminfo"'
for type in xterm-256color xterm tmux-256color tmux screen-256color screen linux vt220 vt100 dumb; do
    description=$(infocmp -0 -q -x -Q1 "$type")
    echo "\":$description\""
done
echo ';'
