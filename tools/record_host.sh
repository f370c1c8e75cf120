#!/usr/bin/env bash
# record_host.sh FOLDER: records the process list over four JVMs, into FOLDER/heaptop/. Run it as
# the first process of a pid namespace: the list then has no others, and they end with it.
set -euo pipefail
folder=$1

javac -J-XX:-UsePerfData -d "$folder" demo/HeaptopDemo.java tests/workloads/{KnownRate,Pressure}.java

# With no counter file, as a JVM in the namespace would clear away those of JVMs outside it.
start() {
    java -XX:+PerfDisableSharedMem -cp "$folder" "$@" >/dev/null &
}
start -Xmx512m -XX:+UseG1GC -Dspring.application.name=checkout KnownRate seconds=0
start -Xmx256m -XX:+UseZGC -Dspring.application.name=search KnownRate seconds=0 a:10:1024
start -Xmx192m -XX:+UseShenandoahGC HeaptopDemo
start -Xmx128m -XX:+UseSerialGC Pressure 60 90 5

{ sleep 1 && printf r && sleep 30 && printf q; } |
    TERM=xterm XDG_STATE_HOME=$folder script --quiet --return --command build/heaptop /dev/null >/dev/null
