#!/usr/bin/env bash
# screenshots.sh [RECORDING]: makes screenshots/ anew, from fresh recordings, mostly of the demo.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export LC_ALL=C.UTF-8 TZ=UTC XDG_CONFIG_HOME=/nonexistent XDG_CONFIG_DIRS=/nonexistent
unset NO_COLOR

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
recording=${1:-$scratch/demo.heaptop}
[ $# -gt 0 ] || demo/record.sh "$recording" 57s --stacks

# picture NAME OPTION...: the screen near the end of the recording.
picture() {
    local name=$1
    shift
    build/heaptop snapshot "$recording" --at 97% --format svg --size 140x48 --theme dark "$@" |
        rsvg-convert --output "$scratch/$name.png"
    pngquant --force --nofs --strip 64 --output "screenshots/$name.png" "$scratch/$name.png"
}

mkdir -p screenshots
for file in views/*.yaml; do
    view=$(basename "$file" .yaml)
    case $view in
    allocations | host) ;;
    pacing) picture "$view" --view "$view" --at 11s ;;
    *) picture "$view" --view "$view" ;;
    esac
done
picture overview-light --theme light
picture overview-80x24 --size 80x24

# The demo's stacks are too few to show what the agent is for, so that picture is of H2.
javac -d "$scratch" tests/workloads/Healthy.java
java -Xmx128m -cp "$scratch:/usr/share/java/h2.jar" Healthy h2 >/dev/null &
h2=$!
trap 'kill "$h2" 2>/dev/null; rm -rf "$scratch"' EXIT
sleep 1
build/heaptop record "$h2" --agent --agent-interval 128KiB --duration 30s --output "$scratch/h2.heaptop"
kill "$h2"
trap 'rm -rf "$scratch"' EXIT
recording=$scratch/h2.heaptop picture allocations --view allocations

# The process list, from a recording of it.
unshare --user --map-root-user --pid --fork --mount-proc --kill-child tools/record_host.sh "$scratch"
recording=$(echo "$scratch"/heaptop/*) picture host --view host --size 140x16

# The replay at three times its speed, with a rest at its end.
for second in $(seq -w 2 2 56); do
    build/heaptop snapshot "$recording" --at "${second}s" --format svg --size 100x30 --theme dark |
        rsvg-convert --output "$scratch/replay-$second.png"
done
convert -delay 66 "$scratch"/replay-*.png -delay 400 "$scratch/replay-56.png" +dither -colors 64 \
    +remap -layers optimize screenshots/replay.gif
du -ch screenshots/*
