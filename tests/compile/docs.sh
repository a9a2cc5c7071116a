#!/usr/bin/env bash
# Usage: docs.sh PAGE... -- NVCC [FLAG...]
# Compiles the C++ snippets of the pages, each in a namespace of its own.
set -euo pipefail
pages=()
while [[ $1 != -- ]]; do
  pages+=("$1")
  shift
done
shift
source=$(mktemp)
trap 'rm -f "$source"' EXIT

{
  grep -hE '^#include <' "${pages[@]}" | sort -u
  awk '
    /^```cpp$/ { inside = 1; printf "namespace snippet_%d {\n#line %d \"%s\"\n", NR, FNR + 1, FILENAME; next }
    /^```$/ && inside { inside = 0; print "}" }
    inside { print /^#include/ ? "" : $0 }' "${pages[@]}"
} >"$source"
grep -q snippet_ "$source"
"$@" "$source"
