# The package's library. `include` is a link to cuprim's headers, of which an sdist has a copy.
cmake_minimum_required(VERSION 3.25)

# `native` is an error on a machine with no GPU. There, the PTX is left for the driver to compile.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()

project(cuprim_torch LANGUAGES CUDA)

add_library(kernels MODULE src/call.cu src/graph.cu src/lookups.cu src/softmax.cu src/sums.cu)
target_include_directories(kernels PRIVATE include)
target_compile_features(kernels PRIVATE cuda_std_17)
install(TARGETS kernels LIBRARY DESTINATION cuprim_torch)
