# shellcheck shell=bash
# `dev.sh lint`. clang-tidy cannot read nvcc's command lines, so it is given its own.
need_lint_tools
cd "$root" || exit

mapfile -t sources < <(find include examples tests -type f -regextype posix-extended \
  -regex '.*\.(h|hpp|cuh|c|cpp|cu|java)' | sort)
clang-format-22 --dry-run --Werror "${sources[@]}"
shellcheck --external-sources --check-sourced cmake/dev.sh .ci/run tests/*/*.sh
ruff check --quiet examples tests
ruff format --quiet --check examples tests
mypy --strict --ignore-missing-imports --cache-dir "$build/mypy" examples/python tests/bench/{against_pytorch,chart}.py
need_pytorch mypy
MYPYPATH=examples/pytorch/python "$python" -m mypy --strict --ignore-missing-imports \
  --untyped-calls-exclude=torch --cache-dir "$build/mypy" \
  examples/pytorch/{python/cuprim_torch,train.py} tests/bench/training.py

common=(-Itests -isystem "$cuda/include" -isystem "$cuda/include/cccl"
  -idirafter "$prefix/include" -Wall -Wextra -DDEFAULT_FILE='""' -DFIRST_PLUGIN='""' -DSECOND_PLUGIN='""'
  -DSOURCE_FOLDER='""' -DCUDA_HEADERS='""')
for folder in $(mpicxx --showme:incdirs); do common+=(-isystem "$folder" -DOMPI_SKIP_MPICXX); done
as_cuda=(-x cuda "--cuda-path=$cuda" --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version)

# Usage: with_headers NAME PATTERN HEADER FOLDER... Adds the folders, if one has the header.
with_headers() {
  local name=$1 pattern=$2 header=$3 folder found=
  shift 3
  for folder; do
    if [[ -f $folder/$header ]]; then found=yes; fi
    if [[ $folder != /usr/include ]]; then common+=(-isystem "$folder"); fi
  done
  if [[ -n $found ]]; then return; fi
  echo "$name is missing, so clang-tidy skips the files that use it."
  mapfile -t sources < <(printf '%s\n' "${sources[@]}" | grep -v "$pattern")
}

jdk=$(dirname "$(realpath "$(type -P javac || echo /)")")/..
with_headers NCCL nccl nccl.h "$cuda/include" /usr/include
with_headers "A JDK" 'java\|jni' jni.h "$jdk/include" "$jdk/include/linux"
with_headers Octave examples/mex mex.h "$(mkoctfile -p OCTINCLUDEDIR 2>/dev/null || echo /)"

# Most of the time goes on headers, so files that make one program are checked as one.
# Usage: join NAME PATTERN. Replaces the files that match by one that includes them.
join() {
  local unit=$build/lint/$1 members
  mapfile -t members < <(grep -lE "$2" "${files[@]}" | grep "\.${1##*.}$")
  printf "#include \"$root/%s\"  // NOLINT\n" "${members[@]}" >"$unit"
  mapfile -t files < <(echo "$unit" && printf '%s\n' "${files[@]}" | grep -vxF "${members[@]/#/-e}")
}

mkdir -p "$build/lint"
# The two in support/ only include tests, which are checked anyway.
mapfile -t files < <(printf '%s\n' "${sources[@]}" | grep -E '\.(c|cpp|cu)$' |
  grep -vE 'cccl_pool|support/(threaded|long_inputs)')
join differential.cpp '"differential/'
join benchmarks.cu '^const registration'
join pytorch.cu '"call.cuh"'
join tests.cu '_TEST\(|^const variant_list'

{
  for file in "${files[@]}"; do
    # The joint files reach the library as CUDA, and these few reach what only other builds compile.
    # The rest take it as a system header, which clang-tidy does not go through again.
    case $file in
      "$build"/lint/* | */jni_faults.cpp | */nvtx.cpp | */host_scatter.cpp | */wide_integer.cpp) library=-I ;;
      *) library=-isystem ;;
    esac
    flags="${file@Q} -- $library include ${common[*]@Q}"
    case $file in
      *.c) echo "$flags -std=c99" ;;
      *.cpp) echo "$flags -std=c++17" ;;
      *)
        side=host
        # Either side parses all of a file, but for the branches on __CUDA_ARCH__. The library's
        # branches for the host are reached from the C++ files.
        if [[ $file == "$build"/lint/* ]]; then side=device; fi
        echo "$flags -std=c++17 ${as_cuda[*]@Q} --cuda-$side-only"
        ;;
    esac
  done
  # As CUDA, clang 22 cannot parse CCCL 3.2.
  for cccl in "$prefix"-cuda-13.2/targets/*/include/cccl /usr/local/cuda-13.2/include/cccl; do
    [[ -d $cccl ]] || continue
    echo "tests/consume/cccl_pool.cu -- -Iinclude -isystem ${cccl@Q} ${common[*]@Q} -x c++ -std=c++17"
    break
  done
} | xargs -P "$jobs" -L 1 clang-tidy-22 --quiet --config-file=.clang-tidy
echo "lint: ${#sources[@]} files are clean"
