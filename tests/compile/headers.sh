#!/usr/bin/env bash
# Usage: headers.sh COMPILER [FLAG...]
# Compiles each public header alone, and checks that a folder includes only the folders below it.
set -euo pipefail
cd "$(dirname "$0")/../../include"
source=$(mktemp)
trap 'rm -f "$source"' EXIT

while read -r header; do
  echo "#include <$header>" >"$source"
  "$@" "$source" || { echo "$header does not compile alone" && exit 1; }
done < <(find cuprim -name '*.hpp' -not -path '*/detail/*' \( -not -path '*/interop/*' -o -name c.hpp \) | sort)

above=call
for layer in staged scatter segments plan reduction input elementwise; do
  if grep -rE "#include <cuprim/algorithm/(detail/($above)/|[a-z_]+\.hpp)" "cuprim/algorithm/detail/$layer"; then exit 1; fi
  above+="|$layer"
done
[[ $(find cuprim/algorithm/detail -mindepth 1 -maxdepth 1 | wc -l) == 8 ]]

above=interop
for layer in timing grouping algorithm runtime atomic bits core; do
  if grep -rE "#include <cuprim/($above)" "cuprim/$layer"; then exit 1; fi
  if [[ $layer != grouping ]] && grep -rE "#include <(cub|thrust)/" "cuprim/$layer"; then exit 1; fi
  above+="|$layer"
done
