#!/usr/bin/env bash
# Usage: no_doubles.sh NVCC [FLAG...]
# Most chips are slow at FP64, so data that is not double must meet no such instruction.
set -euo pipefail
here=$(dirname "$0")
ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT
"$@" -std=c++17 "-I$here/../../include" -arch=sm_89 -ptx "$here/no_doubles.cu" -o "$ptx"

grep -q 'add.rm.f32' "$ptx"
if grep -E '\.f64' "$ptx"; then exit 1; fi
