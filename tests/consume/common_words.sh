#!/usr/bin/env bash
# Usage: common_words.sh PROGRAM
# The example counts text however it was saved, or refuses it.
set -euo pipefail
program=$1
file=$(mktemp)
trap 'rm -f "$file"' EXIT

# Usage: expect BYTES TEXT. The program must print TEXT for a file of BYTES.
expect() {
  printf '%b' "$1" >"$file"
  [[ $("$program" "$file" 2>&1) == *"$2"* ]] || { echo "no '$2' for '$1'" && exit 1; }
}

expect '' '0 words'
expect '\xef\xbb\xbftea\r\ntea\r\n' '2 words, 1 of them'
expect 'हिन्दी ที่นี่ हिन्दी' '3 words, 2 of them'
expect 'one caf\xe9' 'not a UTF-8'
expect 'one caf\xe9 two' 'not a UTF-8'
expect 't\0e\0a\0' 'not a UTF-8'
