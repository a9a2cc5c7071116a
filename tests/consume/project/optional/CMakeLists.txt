# A project that can do without cuprim, on a machine with no CUDA Toolkit.
cmake_minimum_required(VERSION 3.25)
project(optional LANGUAGES CXX)

# This module finds nothing, whatever this machine has.
file(WRITE "${PROJECT_BINARY_DIR}/FindCUDAToolkit.cmake"
     "include(FindPackageHandleStandardArgs)\n"
     "find_package_handle_standard_args(CUDAToolkit REQUIRED_VARS no_such_folder)\n")
set(CMAKE_MODULE_PATH "${PROJECT_BINARY_DIR}")

find_package(cuprim QUIET)
if(NOT cuprim_DIR OR cuprim_FOUND OR TARGET cuprim::cuprim)
  message(FATAL_ERROR "cuprim should be located, and then report itself as not found")
endif()
