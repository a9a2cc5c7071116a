#!/usr/bin/env bash
# Usage: docs.sh PAGE... -- NVCC [FLAG...]
# Compiles the C++ snippets of the pages, each in a namespace inside those before it on its page.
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
  for page in "${!pages[@]}"; do
    awk -v page="$page" '
      /^```cpp$/ { inside = 1; ++depth; printf "namespace snippet_%d_%d {\n#line %d \"%s\"\n", page, NR, NR + 1, FILENAME; next }
      /^```$/ { inside = 0 }
      inside { print /^#include/ ? "" : $0 }
      END { for (; depth > 0; --depth) print "}" }' "${pages[page]}"
  done
} >"$source"
grep -q snippet_ "$source"
"$@" "$source"
