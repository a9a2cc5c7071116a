#!/usr/bin/env bash
# Sets up what is missing, builds, and runs. See docs/contributing.md.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${CUPRIM_BUILD_DIR:-$root/build}
jobs=${CUPRIM_JOBS:-$(getconf _NPROCESSORS_ONLN)}
# shellcheck source=cmake/tools.sh
source "$root/cmake/tools.sh"

usage() {
  cat <<'END'
Usage: cmake/dev.sh COMMAND
  demo [FILE]        count the byte pairs of a file, with cuprim and with plain atomics
  test [REGEX]       build and run the tests, or those whose names match
  portability        build the benchmarks, and try other compilers and ways of getting cuprim
  gpu-test [AREA]    build and run only the tests that use the GPU, or those of one area
  pytorch [ARG...]   build and install the package for PyTorch, and run pytest on it
  fuzz [SECONDS]     run the differential test on fresh cases, for 60 seconds by default
  bench [FILTER...]  run the benchmarks, or those whose names contain a filter
  sanitize [TOOL...] run the GPU tests under compute-sanitizer
  lint               check formatting, and run clang-tidy
END
}

# Configures quietly, then builds any targets given.
make_targets() {
  need_build_tools
  mkdir -p "$build"
  # Naming the host compiler keeps conda's nvcc from using conda's own.
  local cmake_options
  cmake_options=("-DCMAKE_CUDA_COMPILER=$(type -P "${CUDACXX:-nvcc}")"
    "-DCMAKE_CUDA_HOST_COMPILER=$(type -P "${CUDAHOSTCXX:-${CXX:-g++}}")"
    "-DCUPRIM_TOOLS_PREFIX=$prefix")
  local generator=()
  if [[ ! -f $build/CMakeCache.txt ]] && have ninja; then generator=(-G Ninja); fi
  if ! cmake -S "$root" -B "$build" "${generator[@]}" "${cmake_options[@]}" \
    >"$build/configure.log" 2>&1; then
    cat "$build/configure.log" >&2
    fail "CMake could not configure the project"
  fi
  if (($#)); then cmake --build "$build" --parallel "$jobs" --target "$@"; fi
}

# Usage: run_tests TARGET REGEX [CTEST_OPTION...]. An empty TARGET builds nothing.
run_tests() {
  need_test_tools
  make_targets ${1:+"$1"}
  local log=$build/test.log status=0
  ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 600 \
    --tests-regex "$2" "${@:3}" | tee "$log" || status=$?
  # ctest counts a skipped test as passed.
  local all passed skipped
  all=$(grep -cE '^ *[0-9]+/[0-9]+ +Test +#' "$log" || true)
  passed=$(grep -cE '^ *[0-9]+/[0-9]+ +Test +#.* Passed +[0-9.]+ sec' "$log" || true)
  skipped=$(grep -cE '^ *[0-9]+/[0-9]+ +Test +#.*\*\*\*Skipped' "$log" || true)
  echo "$passed passed, $((all - passed - skipped)) failed, $skipped skipped"
  return "$status"
}

run_gpu_tests() {
  # These areas are all in one program, so the examples and the other libraries need not be built.
  local target=gpu_tests
  if [[ ${1:-} =~ ^(bits|differential|faults|grouping|timing) ]]; then target=cuprim_tests; fi
  run_tests "$target" "^${1:-}" --label-regex gpu
}

# The serial reference takes most of the time, so several processes share each executor.
run_fuzz() {
  local seconds=${1:-60} suite workers=() worker status=0
  [[ $seconds =~ ^[0-9]{1,9}$ ]] || fail "fuzz takes a whole number of seconds, not '$seconds'"
  need_test_tools
  make_targets cuprim_tests
  for suite in cpu gpu; do
    for _ in $(seq $(((jobs + 3) / 4))); do
      CUPRIM_FUZZ_SECONDS=$seconds "$build/tests/cuprim_tests" --test-suite=$suite --no-intro \
        --source-file='*/differential/*' &
      workers+=($!)
    done
  done
  # 77 says that there is no GPU, and that none was required.
  for worker in "${workers[@]}"; do wait "$worker" || (($? == 77)) || status=1; done
  return "$status"
}

# By way of an sdist, as a user with no checkout would.
install_pytorch_package() {
  need_build_tools
  need_pytorch pytest
  local into=$build/pytorch
  rm -rf "$into"
  (cd "$root/examples/pytorch" &&
    "$python" -c 'import sys, scikit_build_core.build as b; b.build_sdist(sys.argv[1])' "$into")
  PATH=$cmake_dir:$PATH CUDAHOSTCXX=${CUDAHOSTCXX:-${CXX:-g++}} "$python" -m pip install --quiet \
    --no-index --no-build-isolation --no-deps --no-cache-dir --target "$into/site" "$into"/*.tar.gz
  export PYTHONPATH=$into/site PYTHONDONTWRITEBYTECODE=1
}

run_benchmarks() {
  if [[ $* != compile_time && $* != pytorch ]]; then
    make_targets cuprim_bench
    "$build/tests/bench/cuprim_bench" --json "$build/bench.json" "$@"
  fi
  if [[ $# == 0 || " $* " == *" compile_time "* ]]; then
    need_nvcc
    bash "$root/tests/bench/compile_time.sh" "${CUDACXX:-nvcc}" -ccbin "${CXX:-g++}"
  fi
  if [[ " $* " == *" pytorch "* ]]; then
    install_pytorch_package
    "$python" "$root/tests/bench/training.py"
  fi
}

run_sanitizers() {
  need_test_tools
  make_targets cuprim_tests
  have compute-sanitizer || fail "compute-sanitizer is missing; it comes with the CUDA Toolkit"
  (($#)) || set -- memcheck racecheck initcheck synccheck
  local tool options
  for tool; do
    options=(--tool "$tool" --report-api-errors no --error-exitcode 1)
    # When several threads queue copies and kernels at once, initcheck now and then reports a chunk
    # of `staged` as uninitialised, though the results are right.
    if [[ $tool == initcheck ]]; then options+=(--force-blocking-launches); fi
    # Some tests make CUDA calls fail on purpose; the heavy ones would take hours.
    CUPRIM_REQUIRE_GPU=1 compute-sanitizer "${options[@]}" "$build/tests/cuprim_tests" \
      --test-suite=gpu --test-case-exclude='heavy:*'
  done
}

command=${1:-}
shift || true
case $command in
  demo)
    make_targets byte_pairs
    "$build/examples/byte_pairs" "$@"
    ;;
  test)
    if (($#)); then run_tests all "$1"; else run_tests all . --label-exclude portability; fi
    ;;
  portability) run_tests "" . --label-regex portability ;;
  gpu-test) run_gpu_tests "$@" ;;
  pytorch)
    install_pytorch_package
    "$python" -m pytest -q -p no:cacheprovider "$root/tests/pytorch" "$@"
    ;;
  fuzz) run_fuzz "$@" ;;
  bench) run_benchmarks "$@" ;;
  sanitize) run_sanitizers "$@" ;;
  lint)
    # shellcheck source=cmake/lint.sh
    source "$root/cmake/lint.sh"
    ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
