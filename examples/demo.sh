#!/bin/bash
# Installs the packages that are missing, builds, profiles word_count.c and shows the results.
set -euo pipefail
# shellcheck source=tools/setup/setup.sh
source "$(dirname "$0")/../tools/setup/setup.sh"

install_packages user
build_project "$build"

mkdir -p "$build/demo"
cd "$build/demo"
cp "$root/examples/word_count.c" .
PATH=$build/tools/symprof:$PATH

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show cc -O2 -g -o word_count word_count.c
show env CPUPROFILE=out.prof LD_PRELOAD=../libsampler/.libs/libsampler.so ./word_count
show symprof --text --nodecount=15 word_count out.prof
show symprof --svg --output=graph.svg out.prof
show symprof --flame --output=flame.svg out.prof
show symprof --html --output=report.html out.prof

cat <<END

Open these in a browser:
  call graph           $PWD/graph.svg
  flame graph          $PWD/flame.svg
  interactive report   $PWD/report.html
END
