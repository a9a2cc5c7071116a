#!/usr/bin/env bash
# Usage: demo.sh BYTE_PAIRS
# Runs the demo on small and on bad files.
set -euo pipefail
demo=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Usage: expect STATUS PATTERN FILE
expect() {
  local output status=0
  output=$("$demo" "$3" 2>&1) || status=$?
  if [[ $status != "$1" ]] || ! grep -qE "$2" <<<"$output"; then
    echo "$3: expected status $1 and '$2', but got $status and: $output"
    exit 1
  fi
}

printf 'banana' >'a word'
printf 'x' >short
: >empty
mkdir folder
expect 0 "61 6e  'an' +2 +40.0%" 'a word'
expect 1 'short has one byte' short
expect 1 'empty is empty' empty
expect 1 'cannot read missing: No such file' missing
expect 1 'cannot read folder: Is a directory' folder
