# shellcheck shell=bash
# Sourced: uses an installed heaptop as a person would, on a JVM and in a terminal of its own.

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# holds TEXT COMMAND...: the command succeeds, and prints TEXT.
holds() {
    local output
    output=$("${@:2}") || fail "status $? from: ${*:2}"
    [[ $output == *"$1"* ]] || fail "no '$1' from ${*:2}: ${output:0:2000}"
}

terminal() {
    tmux -u -f /dev/null -S "${work:?}/tmux" "$@"
}

screen_open() {
    terminal start-server \; set -g exit-empty off \; new-session -d -s heaptop -x 120 -y 36 \
        bash -c '"$@"; echo "ended with status $?"; read -r' screen "$@"
}

# screen_wait SECONDS TEXT
screen_wait() {
    local deadline=$((SECONDS + $1)) screen
    until screen=$(terminal capture-pane -p) && [[ $screen == *"$2"* ]]; do
        [[ $SECONDS -lt $deadline && $screen != *"ended with status"* ]] ||
            fail "the screen never showed '$2':"$'\n'"$screen"
        sleep 0.5
    done
}

screen_quit() {
    terminal send-keys q
    screen_wait 60 'ended with status 0'
    terminal kill-session -t heaptop
}

jvm_start() {
    [ -d "$work/classes" ] || javac -d "$work/classes" tests/workloads/KnownRate.java
    rm -f "$work/jvm.log"
    java -XX:+UseG1GC -Xmx64m -cp "$work/classes" KnownRate seconds=0 retain=1 wörker:20:1024 \
        >"$work/jvm.log" &
    jvm=$!
    local deadline=$((SECONDS + 60))
    until grep -qs TOTAL "$work/jvm.log"; do
        [ $SECONDS -lt $deadline ] || fail "the JVM did not start"
        sleep 0.2
    done
}

jvm_stop() {
    if [ -n "${jvm:-}" ]; then
        kill "$jvm" || true
        wait "$jvm" || true
        jvm=
    fi
}

# dashboard_shows_jvm COMMAND...: the heap's size, a thread's name and a frame, all in UTF-8.
dashboard_shows_jvm() {
    screen_open "$@"
    for text in 'of 64.0 MiB' wörker '╭─'; do
        screen_wait 60 "$text"
    done
    screen_quit
}

# use RECORDING HEAPTOP...: watches a JVM, records and replays it, and loads the agent.
use() {
    local recording=$1
    shift
    jvm_start
    holds '"heap.max":67108864' "$@" export "$jvm" --count 3
    dashboard_shows_jvm "$@" "$jvm"
    "$@" record "$jvm" -o "$recording" --duration 2s
    holds 'KnownRate' "$@" export "$jvm" --agent --duration 5s --metrics sites
    holds heaptop-agent cat "/proc/$jvm/maps"
    jvm_stop
    dashboard_shows_jvm "$@" replay "$recording"
}

# has_every_part PREFIX
has_every_part() {
    local part
    for part in bin/heaptop include/heaptop.h libheaptop.so libheaptop.a pkgconfig/heaptop.pc \
        libheaptop-agent.so 'man1/heaptop.1*' bash-completion/completions/heaptop 'zsh/*/_heaptop' \
        heaptop.fish heaptop/{schema/view.schema.json,views/gc.yaml,contrib/heaptop.service} \
        doc/heaptop/install.md; do
        [ -n "$(find "$1" -path "*/$part" -print -quit)" ] || fail "$1 has no $part"
    done
}
