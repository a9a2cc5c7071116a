#!/usr/bin/env bash
# Usage: consume.sh WAY CMAKE NVCC CXX GENERATOR
# Builds and runs project/ outside the source tree, getting cuprim in one of the documented ways.
set -euo pipefail
way=$1 cmake=$2 nvcc=$3 cxx=$4 generator=$5
root=$(cd "$(dirname "$0")/../.." && pwd)
project=$root/tests/consume/project
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

case $way in
  include_path)
    toolkit=$("$nvcc" --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')
    "$cxx" -std=c++17 -DHOST_ONLY "-I$root/include" -isystem "$toolkit" "$project/main.cpp" -pthread -o host
    ./host
    # No flag but -I: the library itself needs no extended lambdas or relaxed constexpr.
    "$nvcc" -ccbin "$cxx" -std=c++17 "-I$root/include" "$project/count.cu" -c
    exit
    ;;
  installed)
    # The compilers are named as missing, to show that installing needs none.
    "$cmake" -S "$root" -B staging -G "$generator" -DBUILD_TESTING=OFF \
      -DCMAKE_CXX_COMPILER=/missing -DCMAKE_CUDA_COMPILER=/missing --no-warn-unused-cli
    "$cmake" --install staging --prefix first >/dev/null
    mv first moved
    if grep -r "$root" moved; then exit 1; fi
    source_option=-DCMAKE_PREFIX_PATH=$work/moved
    ;;
  subdirectory) source_option=-DCUPRIM_SOURCE=$root ;;
  fetched)
    tar -C "$root" -cf cuprim.tar CMakeLists.txt cmake include
    source_option=-DCUPRIM_ARCHIVE=$work/cuprim.tar
    ;;
esac

"$cmake" -S "$project" -B build -G "$generator" "-DWAY=$way" "$source_option" \
  "-DCMAKE_CUDA_COMPILER=$nvcc" "-DCMAKE_CXX_COMPILER=$cxx" "-DCMAKE_CUDA_HOST_COMPILER=$cxx"
"$cmake" --build build
build/mixed
