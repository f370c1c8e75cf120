#!/bin/sh
# jar.sh OUT.jar FILE.java...: class files that JDK 8 and all later ones can run.
set -eu
jar=$1
shift
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -J-XX:TieredStopAtLevel=1 -source 8 -target 8 -nowarn -Xlint:none -encoding UTF-8 \
    -XDignore.symbol.file -d "$classes" "$@"
jar cf "$jar" -C "$classes" .
