#!/usr/bin/env bash
# Usage: ptx.sh NVCC [FLAG...]
# Checks the claims that the comments of ptx.cu make about its PTX.
set -euo pipefail
here=$(dirname "$0")
ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT
"$@" -std=c++17 "-I$here/../../include" -arch=sm_90 -ptx "$here/ptx.cu" -o "$ptx"

status=0
while read -r _ kernel verb pattern; do
  body=$(awk -v name="$kernel" '/\.entry/ { inside = index($0, name) } inside' "$ptx" | tr '\n' ' ')
  found=lacks
  if grep -qE "$pattern" <<<"$body"; then found=has; fi
  if [[ -z $body || $found != "$verb" ]]; then
    echo "untrue: $kernel $verb $pattern"
    status=1
  fi
done < <(grep -E '^// \w+ (has|lacks) ' "$here/ptx.cu")
exit "$status"
