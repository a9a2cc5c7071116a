#!/usr/bin/env bash
# Usage: rejected.sh host|cuda|all COMPILER [FLAG...]
# Each `#ifdef CASE  // message` of rejected.cu must give exactly one error, with that message.
set -euo pipefail
which=$1
shift
source=$(dirname "$0")/rejected.cu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

flags=()
if [[ $which == host ]]; then
  # Parsing the headers once makes each case ten times quicker.
  printf '#include <cuprim/%s.hpp>\n' cuprim grouping >"$work/all.hpp"
  "$@" -x c++-header "$work/all.hpp" -o "$work/all.hpp.gch"
  flags=(-include "$work/all.hpp" -fsyntax-only -x c++)
elif [[ $which == cuda ]]; then
  flags=(-DONLY_ATOMICS)
fi
"$@" "${flags[@]}" "$source"

status=0
while read -r _ name _ message; do
  [[ $which == host && $name == CUDA_* || $which == cuda && $name != CUDA_* ]] && continue
  [[ $which == all && $name == *_CPP ]] && continue
  errors=$("$@" "${flags[@]}" "-D$name" "$source" 2>&1 | grep -E '\berror *:' || true)
  # ptxas has an error for each feature of an instruction that a chip lacks.
  if [[ $name == *_SM_90 ]]; then errors=$(sed '1!{/sm_90/d}' <<<"$errors"); fi
  if [[ $errors != *"$message"* || $errors == *$'\n'* ]]; then
    printf '%s: expected one error, "%s", and got:\n%s\n' "$name" "$message" "$errors"
    status=1
  fi
done < <(grep -E '^#ifdef [A-Z_0-9]+  // ' "$source")
exit "$status"
