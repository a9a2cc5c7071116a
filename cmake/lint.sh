# shellcheck shell=bash
# `dev.sh lint`. clang-tidy cannot read nvcc's command lines, so it is given its own.
need_lint_tools
cd "$root" || exit

mapfile -t sources < <(find include examples tests -type f \
  \( -name '*.hpp' -o -name '*.cuh' -o -name '*.cu' -o -name '*.cpp' \) | sort)
clang-format-22 --dry-run --Werror "${sources[@]}"
shellcheck --external-sources --check-sourced cmake/dev.sh .ci/run tests/*/*.sh
ruff check --quiet tests
ruff format --quiet --check tests
mypy --strict --ignore-missing-imports --cache-dir "$build/mypy" tests/bench/*.py

common=(-std=c++17 -Iinclude -Itests -isystem "$cuda/include" -isystem "$cuda/include/cccl"
  -idirafter "$prefix/include" -Wall -Wextra -DDEFAULT_FILE='""')
for folder in $(mpicxx --showme:incdirs); do common+=(-isystem "$folder" -DOMPI_SKIP_MPICXX); done
as_cuda=(-x cuda "--cuda-path=$cuda" --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version)

if [[ ! -f $cuda/include/nccl.h && ! -f /usr/include/nccl.h ]]; then
  echo "NCCL is missing, so clang-tidy skips the files that use it."
  mapfile -t sources < <(printf '%s\n' "${sources[@]}" | grep -v nccl)
fi

# Usage: tidy EXTENSION FLAG... Headers are checked through the files that include them.
tidy() {
  printf '%s\n' "${sources[@]}" | grep "\\.$1\$" |
    xargs -P "$jobs" -I {} clang-tidy-22 --quiet {} -- "${common[@]}" "${@:2}"
}

tidy cpp
# Each side of a CUDA file has branches that the other never sees.
tidy cu "${as_cuda[@]}" --cuda-host-only
tidy cu "${as_cuda[@]}" --cuda-device-only
echo "lint: ${#sources[@]} files are clean"
