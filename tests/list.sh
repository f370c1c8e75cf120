#!/bin/sh
# list.sh GROUP: the files that tests/meson.build builds.
cd "$(dirname "$0")" || exit
case $1 in
tests) find . -name '*_test.c' ;;
benchmarks) find . -path './bench/*.c' ! -path './bench/*/*' ;;
helpers) find . -name '*.c' -path '*/support/*' ;;
workloads) find workloads ../examples ../src/agent -name '*.java' ;;
esac | sed 's|^\./||' | sort
