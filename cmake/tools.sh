# shellcheck shell=bash
# Finds the tools that dev.sh needs and installs those that are missing: from apt where that needs no
# password, else from conda-forge into the build folder. With nothing missing it uses no network.

prefix=$build/tools
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:$prefix/bin

have() { command -v "$1" >/dev/null; }

fail() {
  echo "dev.sh: $*" >&2
  exit 1
}

apt_install() {
  local as_root=()
  have apt-get || return 1
  if ((EUID != 0)); then
    { have sudo && sudo -n true 2>/dev/null; } || return 1
    as_root=(sudo -n)
  fi
  echo "Installing $* with apt" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends "$@" >/dev/null
}

# Usage: conda_install PREFIX PACKAGE...
conda_install() {
  local into=$1 client verb=create
  shift
  [[ -d $into/conda-meta ]] && verb=install
  for client in micromamba mamba conda; do
    have "$client" || continue
    echo "Installing $* from conda-forge into $into" >&2
    "$client" "$verb" -y -q -p "$into" --override-channels -c conda-forge "$@" >&2
    return
  done
  return 1
}

# Usage: need CHECK APT_PACKAGES CONDA_PACKAGES ADVICE. Either list of packages may be empty.
# shellcheck disable=SC2086 # the check and the lists are split into words on purpose
need() {
  $1 && return
  [[ -n $2 ]] && apt_install $2 && hash -r && $1 && return
  [[ -n $3 ]] && conda_install "$prefix" $3 && hash -r && $1 && return
  fail "$4"
}

recent_cmake() {
  local candidate version
  for candidate in "$(type -P cmake || true)" "$prefix/bin/cmake"; do
    [[ -x $candidate ]] || continue
    version=$("$candidate" --version | awk 'NR == 1 { print $3 }')
    if [[ $(printf '%s\n' 3.25 "$version" | sort -V | head -n 1) == 3.25 ]]; then
      cmake_dir=$(dirname "$candidate")
      return 0
    fi
  done
  return 1
}

cmake() { "$cmake_dir/cmake" "$@"; }
ctest() { "$cmake_dir/ctest" "$@"; }

have_make() { have ninja || have make; }

have_doctest() {
  echo '#include <doctest/doctest.h>' |
    "${CXX:-g++}" -x c++ -E -idirafter "$prefix/include" - >/dev/null 2>&1
}

need_nvcc() {
  need "have ${CXX:-g++}" g++ "" "g++ is missing; install it, as with: apt install g++"
  need "have ${CUDACXX:-nvcc}" "" "cuda-nvcc cuda-version=13.0" \
    "nvcc is missing; install the CUDA Toolkit 13 (https://developer.nvidia.com/cuda-downloads) and put nvcc on PATH, or install micromamba and run this again"
}

# Sets `cuda` to the toolkit's folder. nvcc's path does not tell, when it is a wrapper script or
# comes from conda.
need_toolkit() {
  need_nvcc
  cuda=$("${CUDACXX:-nvcc}" --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p') || true
  [[ -f $cuda/include/cuda_runtime_api.h ]] ||
    fail "${CUDACXX:-nvcc} gives its toolkit as '$cuda', which has no include/cuda_runtime_api.h"
}

need_build_tools() {
  need_nvcc
  need have_make ninja-build ninja "make is missing; install it, as with: apt install make"
  need recent_cmake cmake cmake "CMake 3.25 or later is missing; get it from https://cmake.org/download/"
}

need_test_tools() {
  need_build_tools
  need have_doctest doctest-dev doctest \
    "doctest is missing; install it, as with: apt install doctest-dev"
}

# Debian's Octave brings in mpicxx without the headers.
have_mpi() { have mpiexec && echo '#include <mpi.h>' | mpicxx -x c++ -E - >/dev/null 2>&1; }

need_mpi() {
  need have_mpi "libopenmpi-dev openmpi-bin" "" \
    "Open MPI is missing; install it, as with: apt install libopenmpi-dev openmpi-bin"
}

have_numpy() {
  local python
  while read -r python; do
    "$python" -c 'import numpy' 2>/dev/null && return
  done < <(type -aP python3)
  return 1
}

# Usage: need_pytorch MODULE. Sets `python` to one that has it, PyTorch, and what builds the package.
need_pytorch() {
  for python in python3 "$prefix-pytorch/bin/python"; do
    "$python" -c "import torch, pip, scikit_build_core, $1" 2>/dev/null && return
  done
  conda_install "$prefix-pytorch" python=3.12 pip numpy pytorch-cpu pytest mypy scikit-build-core ||
    fail "PyTorch or $1 is missing; pip install torch $1 scikit-build-core, or install micromamba"
}

have_octave() { have octave-cli && have mkoctfile; }

need_other_toolkits() {
  local version
  for version in 12.9 13.2; do
    [[ -x /usr/local/cuda-$version/bin/nvcc || -x $prefix-cuda-$version/bin/nvcc ]] ||
      conda_install "$prefix-cuda-$version" cuda-nvcc-tools cuda-nvcc-impl "cuda-version=$version" ||
      fail "CUDA $version is missing; install it, or install micromamba and run this again"
  done
}

# The tests and examples that use these are skipped without them, so only CI asks for them.
# NCCL is not among them: conda-forge's does not link with Debian 12's libstdc++.
need_optional_tools() {
  need_other_toolkits & # from conda, while apt gets the rest
  local toolkits=$!
  need "have javac" default-jdk-headless "" \
    "a JDK is missing; install it, as with: apt install default-jdk-headless"
  need have_octave "octave octave-dev" "" \
    "Octave is missing; install it, as with: apt install octave octave-dev"
  need "have clang++-22" clang-22 "" "clang 22 is missing; install it, as with: apt install clang-22"
  need "have clang-query-22" clang-tools-22 "" \
    "clang-query 22 is missing; install it, as with: apt install clang-tools-22"
  need "have x86_64-w64-mingw32-g++-posix" g++-mingw-w64-x86-64-posix "" \
    "MinGW is missing; install it, as with: apt install g++-mingw-w64-x86-64-posix"
  need "have wine" "wine wine64" "" "Wine is missing; install it, as with: apt install wine wine64"
  need_mpi
  wait "$toolkits"
  need "have cuobjdump" "" "cuda-cuobjdump cuda-nvdisasm cuda-version=13.0" \
    "cuobjdump is missing; it comes with the CUDA Toolkit"
  need have_numpy python3-numpy numpy \
    "NumPy is missing; install it, as with: apt install python3-numpy"
}

need_lint_tools() {
  need_test_tools
  need_toolkit
  [[ -f $cuda/include/curand_mtgp32_kernel.h ]] ||
    fail "clang-tidy needs cuRAND's headers in $cuda/include; conda-forge has them in libcurand-dev"
  local tool
  for tool in clang-format clang-tidy; do
    need "have $tool-22" "$tool-22" "" "$tool-22 is missing; install it, as with: apt install $tool-22"
  done
  need_mpi
  # Together, so that conda picks a Python that suits both.
  need "have ruff" "" "ruff mypy" "ruff is missing; install it, as with: pipx install ruff"
  need "have mypy" mypy mypy "mypy is missing; install it, as with: pipx install mypy"
  need "have shellcheck" shellcheck shellcheck \
    "shellcheck is missing; install it, as with: apt install shellcheck"
}
