#!/usr/bin/env bash
# Usage: docs.sh NVCC [FLAG...]
# Compiles the C++ snippets of the README and the manual, each in a namespace of its own.
set -euo pipefail
cd "$(dirname "$0")/../.."
source=$(mktemp)
trap 'rm -f "$source"' EXIT

{
  grep -hE '^#include <' README.md docs/*.md | sort -u
  awk '
    /^```cpp$/ { inside = 1; printf "namespace snippet_%d {\n#line %d \"%s\"\n", NR, FNR + 1, FILENAME; next }
    /^```$/ && inside { inside = 0; print "}" }
    inside { print /^#include/ ? "" : $0 }' README.md docs/*.md
} >"$source"
grep -q snippet_ "$source"
"$@" "$source"
