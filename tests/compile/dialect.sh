#!/usr/bin/env bash
# Usage: dialect.sh COMPILER [FLAG...]
# Before C++17, each public header gives one error, which says what to do.
set -euo pipefail
cd "$(dirname "$0")/../../include"

while read -r header; do
  errors=$(echo "#include <$header>" | "$@" -std=c++14 - 2>&1 | grep 'error: ' || true)
  if [[ $errors != *-std=c++17* || $errors == *$'\n'* ]]; then
    echo "$header gives: $errors" && exit 1
  fi
done < <(find cuprim -name '*.hpp' -not -path '*/detail/*')
