#!/usr/bin/env bash
# Usage: atomics.sh SM NVCC [FLAG...]
# Checks that the SASS, is_native_atomic and the table in docs/atomics.md agree for one chip.
set -euo pipefail
here=$(dirname "$0")
sm=$1
shift
PATH=$PATH:$(dirname "$1")
if ! command -v cuobjdump >/dev/null || ! command -v nvdisasm >/dev/null; then
  echo "cuobjdump or nvdisasm is missing: skipped."
  exit 77
fi
cubin=$(mktemp)
trap 'rm -f "$cubin"' EXIT

"$@" -std=c++17 "-I$here/../../include" "-arch=sm_$sm" "-DSM=$sm" -cubin "$here/atomics.cu" -o "$cubin"
cuobjdump -sass "$cubin" | c++filt | awk -v sm="$sm" -f "$here/atomics.awk" "$here/../../docs/atomics.md" -
