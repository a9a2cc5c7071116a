#!/usr/bin/env bash
# Usage: compile_time.sh NVCC [FLAG...]
# Times the compilation of one transform with cuprim and with Thrust: the best of three each.
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$0")

milliseconds() {
  local best=0 start took
  for _ in 1 2 3; do
    start=$(date +%s%N)
    "$@" -std=c++17 -O3 -arch=sm_90 --extended-lambda "-I$here/../../include" -c -o /dev/null \
      "$here/one_transform.cu"
    took=$((($(date +%s%N) - start) / 1000000))
    if ((best == 0 || took < best)); then best=$took; fi
  done
  echo "$best"
}

ours=$(milliseconds "$@")
theirs=$(milliseconds "$@" -DWITH_THRUST)
awk -v ours="$ours" -v theirs="$theirs" 'BEGIN {
  printf "compile_time\n  one transform %d ms | Thrust %d ms\n", ours, theirs
  printf "  => time over Thrust: %.3f (target at most 0.4: %s)\n", ours / theirs,
    ours <= 0.4 * theirs ? "met" : "MISSED"
}'
