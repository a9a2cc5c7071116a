# A user's project, which gets cuprim in the way that WAY names.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 75)
project(consumer LANGUAGES CXX CUDA)
enable_testing()
set(BUILD_TESTING ON)
set(flags_before "${CMAKE_CUDA_ARCHITECTURES}|${CMAKE_CUDA_FLAGS}|${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")

if(WAY STREQUAL "archive")
  find_package(cuprim 0.1 REQUIRED)
elseif(WAY STREQUAL "submodule")
  add_subdirectory(extern/cuprim)
else()
  include(FetchContent)
  FetchContent_Declare(cuprim GIT_REPOSITORY "${CUPRIM_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(cuprim)
endif()

if(NOT flags_before STREQUAL
   "${CMAKE_CUDA_ARCHITECTURES}|${CMAKE_CUDA_FLAGS}|${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")
  message(FATAL_ERROR "cuprim changed its parent's flags")
endif()
if(TARGET cuprim_tests OR TARGET byte_pairs OR DEFINED CUPRIM_DOCTEST_DIR)
  message(FATAL_ERROR "cuprim added its own programs to its parent")
endif()

add_executable(mixed main.cpp count.cu twice.cu)
target_link_libraries(mixed PRIVATE cuprim::cuprim)
