#!/usr/bin/env bash
# Usage: compile_time.sh NVCC [FLAG...]
# Times the compilation of two small programs, each in two forms: the best of three.
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$0")
compiler=("$@" -std=c++17 -O3 -arch=sm_90 --extended-lambda "-I$here/../../include" -c -o /dev/null)

milliseconds() {
  local best=0 start took
  for _ in 1 2 3; do
    start=$(date +%s%N)
    "${compiler[@]}" "$@"
    took=$((($(date +%s%N) - start) / 1000000))
    if ((best == 0 || took < best)); then best=$took; fi
  done
  echo "$best"
}

# Usage: compare NAME MILLISECONDS OTHER_NAME OTHER_MILLISECONDS TARGET
compare() {
  awk -v name="$1" -v ours="$2" -v other="$3" -v theirs="$4" -v target="$5" 'BEGIN {
    printf "  %s %d ms | %s %d ms\n", name, ours, other, theirs
    printf "  => time over %s: %.3f (target at most %s: %s)\n", other, ours / theirs, target,
      ours <= target * theirs ? "met" : "MISSED"
  }'
}

transform=$(milliseconds "$here/one_transform.cu")
thrust=$(milliseconds "$here/one_transform.cu" -DWITH_THRUST)
six=$(milliseconds "$here/six_calls.cu" -DALL_SIX)
one=$(milliseconds "$here/six_calls.cu")
echo compile_time
compare "one transform" "$transform" Thrust "$thrust" 0.4
compare "six calls" "$six" "one scatter_add" "$one" 4
