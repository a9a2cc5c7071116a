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

# A repository of the sources as they are now, committed or not.
make_repository() {
  mkdir origin
  cp -r "$root"/{CMakeLists.txt,cmake,include} origin
  git -C origin init --quiet --initial-branch=main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet --message=cuprim
}

case $way in
  include_path)
    toolkit=$("$nvcc" --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')
    "$cxx" -std=c++17 -DHOST_ONLY "-I$root/include" -isystem "$toolkit" "$project/main.cpp" -pthread -o host
    ./host
    # No flag but -I: the library itself needs no extended lambdas or relaxed constexpr.
    "$nvcc" -ccbin "$cxx" -std=c++17 "-I$root/include" "$project/count.cu" -c
    exit
    ;;
  archive)
    # The compilers are named as missing, to show that installing needs none.
    "$cmake" -S "$root" -B staging -G "$generator" -DBUILD_TESTING=OFF \
      -DCMAKE_CXX_COMPILER=/missing -DCMAKE_CUDA_COMPILER=/missing --no-warn-unused-cli
    "$cmake" --build staging --target package
    tar -xf staging/cuprim-*.tar.gz
    mv cuprim-* moved
    if grep -r "$root" moved; then exit 1; fi
    source_option=-DCMAKE_PREFIX_PATH=$work/moved
    ;;
  no_toolkit)
    "$cmake" -S "$root" -B staging -G "$generator" -DBUILD_TESTING=OFF
    "$cmake" --install staging --prefix installed
    "$cmake" -S "$project/optional" -B build -G "$generator" "-DCMAKE_CXX_COMPILER=$cxx" \
      "-DCMAKE_PREFIX_PATH=$work/installed"
    exit
    ;;
  submodule)
    make_repository
    cp -r "$project" parent
    project=$work/parent
    git -C parent init --quiet
    git -C parent -c protocol.file.allow=always submodule --quiet add "$work/origin" extern/cuprim
    ;;
  fetched)
    make_repository
    source_option=-DCUPRIM_URL=file://$work/origin
    ;;
esac

"$cmake" -S "$project" -B build -G "$generator" "-DWAY=$way" ${source_option:+"$source_option"} \
  "-DCMAKE_CUDA_COMPILER=$nvcc" "-DCMAKE_CXX_COMPILER=$cxx" "-DCMAKE_CUDA_HOST_COMPILER=$cxx"
"$cmake" --build build
build/mixed
