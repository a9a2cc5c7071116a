cmake_minimum_required(VERSION 3.25)

file(STRINGS include/cuprim/core/config.hpp version_lines REGEX "^#define CUPRIM_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)

# No language is enabled here: installing needs no compiler, and a parent project has its own.
project(cuprim VERSION ${version} LANGUAGES NONE
        DESCRIPTION "Typed atomics and fast contended updates for CUDA")

add_library(cuprim INTERFACE)
add_library(cuprim::cuprim ALIAS cuprim)
target_include_directories(cuprim INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

option(CUPRIM_INSTALL "Install cuprim's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(CUPRIM_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
  if(NOT BUILD_TESTING)
    return()
  endif()
  include(cmake/development.cmake)
endif()

include(cmake/cuprim-usage.cmake)
cuprim_add_usage_requirements(cuprim)

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
