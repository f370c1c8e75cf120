#!/usr/bin/env bash
# record.sh [FILE [DURATION [OPTION...]]]: records the demo with build/heaptop. By default, this makes anew the
# recording that is compiled in for machines with no JDK.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
heaptop=$root/build/heaptop

"$heaptop" demo --duration 1h --interval 1s --no-memory >/dev/null &
demo=$!
trap 'kill "$demo" 2>/dev/null; wait "$demo" || true' EXIT

# Other demos may be running: this one's JVM is its own child.
until jvm=$(pgrep --parent "$demo" --exact java); do
    kill -0 "$demo"
    sleep 0.1
done
sleep 1
"$heaptop" record "$jvm" --output "${1:-$root/demo/demo.heaptop}" --force --duration "${2:-57s}" \
    --holders "${@:3}"
