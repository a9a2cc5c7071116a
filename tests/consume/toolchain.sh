#!/usr/bin/env bash
# Usage: toolchain.sh COMPILER CXX TOOLKIT STANDARD CHIP [OPTION...]
# Builds and runs portable.cu with warnings as errors. COMPILER is an nvcc, or a clang that uses
# TOOLKIT. CHIP is a number such as 80; this machine's is built too. The options are debug, rdc,
# per_thread, fast_math and standard_cxx.
set -euo pipefail
compiler=$1 cxx=$2 toolkit=$3 standard=$4 chip=$5
shift 5
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

own=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .) || own=
mapfile -t chips < <(printf '%s\n' "$chip" "$own" | grep . | sort -nu)

flags=("-std=c++$standard" "-I$here/../../include")
# Fast math does its harm through the optimiser.
if [[ $* == *fast_math* ]]; then flags+=(-O1); fi
if [[ $compiler == *clang* ]]; then
  flags+=("--cuda-path=$toolkit" "${chips[@]/#/--cuda-gpu-arch=sm_}" -Wall -Wextra -Wconversion
    -Wsign-conversion -Wshadow -Werror -Wno-unknown-cuda-version
    "-L$toolkit/lib64" "-L$toolkit/lib" -lcudart_static -ldl -lrt -pthread)
  declare -A option=([fast_math]=-ffast-math)
else
  flags+=(-ccbin "$cxx" --Werror=all-warnings
    "-Xcompiler=-Wall,-Wextra,-Wconversion,-Wsign-conversion,-Wshadow,-Werror")
  # Kernels that will not run need no optimising, but relocatable ones link only if inlined.
  if [[ -z $own && $* != *rdc* ]]; then flags+=(--Ofast-compile=max); fi
  for chip in "${chips[@]}"; do flags+=("-gencode=arch=compute_$chip,code=sm_$chip"); done
  declare -A option=([debug]=-G [rdc]=-rdc=true [per_thread]=--default-stream=per-thread
    [fast_math]="--use_fast_math -Xcompiler=-ffast-math" [standard_cxx]=-DCUPRIM_DETAIL_STANDARD_CXX)
fi
for name; do
  read -ra words <<<"${option[$name]}"
  flags+=("${words[@]}")
done

if [[ $compiler == *clang* ]]; then
  # Its atomicCAS is sequentially consistent at system scope, where cuprim promises relaxed.
  printf '%s\n' '#include <cuprim/atomic.hpp>' \
    '__global__ void swap(int* p, long* q) { *p = cuprim::atomic_cas(p, 1, 2) + cuprim::atomic_mul(q, 3); }' |
    "$compiler" -x cuda - "${flags[@]}" -w --cuda-device-only -S -o - >"$work/swap.ptx"
  grep -q 'gpu.cas.b32' "$work/swap.ptx"
  if grep -E 'fence|\.sys' "$work/swap.ptx"; then exit 1; fi
fi

"$compiler" "$here/portable.cu" "${flags[@]}" -o "$work/portable"
"$work/portable"
