#!/usr/bin/env bash
# Usage: same_bits.sh cpu CXX CUDA_HEADERS [CLANG], or same_bits.sh gpu CXX CUDA_HEADERS PROGRAM
# Builds same_bits.cu plainly, and compares its hash with those that fast math gives: on `cpu` from
# each host compiler, or on `gpu` from PROGRAM.
set -euo pipefail
suite=$1 cxx=$2 cuda_headers=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

hash_from() {
  "$@" -std=c++17 -pthread "-I$here/../../include" -isystem "$cuda_headers" -x c++ "$here/same_bits.cu" \
    -o "$work/program" && "$work/program"
}

hashes=()
if [[ $suite == gpu ]]; then
  hashes+=("$("$4" gpu)") || exit $(($? == 77 && ${CUPRIM_REQUIRE_GPU:-0} != 1 ? 77 : 1))
else
  for compiler in "$cxx" ${4:+"$4"}; do
    hashes+=("$(hash_from "$compiler" -O3 -march=native -ffast-math -ffp-contract=fast)")
  done
fi
plain=$(hash_from "$cxx" -O0)
echo "plain: $plain; with fast math: ${hashes[*]}"
for hash in "${hashes[@]}"; do [[ $hash == "$plain" ]]; done
