#!/usr/bin/env bash
# Usage: host_compiler.sh WAY COMPILER CUDA_HEADERS [WINE]
# Builds portable.cu as plain C++, in the standard C++ that MSVC gets, and runs it on `cpu`.
set -euo pipefail
way=$1 compiler=$2 cuda=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

flags=(-std=c++17 -O1 "-I$here/../../include" -idirafter "$cuda" -pthread -DCUPRIM_DETAIL_STANDARD_CXX
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Werror)
case $way in
  no_int128) flags+=(-U__SIZEOF_INT128__ -D__int128=missing) ;;
  ms_intrinsics) flags+=(-fms-extensions -mcx16 -DCUPRIM_DETAIL_MS_INTRINSICS -Wno-implicit-function-declaration) ;;
  windows) flags+=(-static -include windows.h) ;;
esac
"$compiler" "${flags[@]}" -x c++ "$here/portable.cu" -o "$work/portable.exe"

if [[ $way == windows ]]; then
  export WINEPREFIX=$work/wine WINEDEBUG=-all
  "$4" "$work/portable.exe"
  wineserver --kill || true
else
  "$work/portable.exe"
fi
