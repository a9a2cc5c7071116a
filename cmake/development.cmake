# Settings for building cuprim's own tests, examples and benchmarks. Users' projects never see them.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

# `native` is an error on a machine with no GPU. There, ptxas only checks the PTX, since assembling
# it would double the time of the build.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
    set(kernels_only_compile TRUE)
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()

enable_language(C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard")
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_EXTENSIONS OFF)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Werror>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")
# With no GPU the kernels will not run, so no time is spent optimising them.
if(kernels_only_compile AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Ofast-compile=max>")
endif()
# These depend on the optimiser, and GCC raises them wrongly inside std::vector.
foreach(warning array-bounds stringop-overflow stringop-overread)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-${warning}>"
                      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wno-${warning}>")
endforeach()

# Adds .cu files to a target. With few cores they are compiled as one, which saves parsing the same
# headers and building the same kernels for each.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
function(cuprim_add_sources target)
  if(cores GREATER 4)
    target_sources(${target} PRIVATE ${ARGN})
    return()
  endif()
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  string(MAKE_C_IDENTIFIER "${target}_${ARGV1}" name)
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${text}")
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
endfunction()

# Registers a test that is reported as skipped when it exits with 77, as it does with no GPU.
#
# One whose name ends in `.gpu` or begins `example.` uses the GPU. It gets the label `gpu`, and the
# target `gpu_tests` builds the programs that its command names.
#
# Label a slow check of some other setting `portability`, and `dev.sh test` leaves it to that command.
add_custom_target(gpu_tests)
function(cuprim_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(NOT name MATCHES "\\.gpu$|^example\\.")
    return()
  endif()
  set_tests_properties(${name} PROPERTIES LABELS gpu)
  foreach(word IN LISTS ARGN)
    string(REGEX REPLACE ".*\\$<TARGET_FILE(_DIR)?:([^>]+)>.*" "\\2" word "${word}")
    if(TARGET "${word}")
      add_dependencies(gpu_tests ${word})
    endif()
  endforeach()
endfunction()

# A test that runs on `cpu` if there is no GPU, and says so, which is a failure if one is required.
function(cuprim_add_host_example name)
  cuprim_add_test(${name} ${ARGN})
  if("$ENV{CUPRIM_REQUIRE_GPU}" STREQUAL "1")
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "there is no GPU")
  endif()
endfunction()

# -Xcheck:jni only prints what it finds.
function(cuprim_add_java_test name)
  cuprim_add_host_example(${name} ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY FAIL_REGULAR_EXPRESSION "WARNING|FATAL")
endfunction()

# Stands in for a test whose tools are missing.
function(cuprim_skip_test name reason)
  cuprim_add_test(${name} bash -c "echo '${reason}: skipped.' && exit 77")
endfunction()

# The first python3 on PATH is often not the one that the system's NumPy was installed for.
function(imports_numpy accepted python)
  execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(CUPRIM_PYTHON python3 VALIDATOR imports_numpy)

find_package(Java 11 QUIET COMPONENTS Development)
if(Java_FOUND)
  file(REAL_PATH "${Java_JAVAC_EXECUTABLE}" javac)
  cmake_path(APPEND javac .. .. OUTPUT_VARIABLE JAVA_HOME)
  cmake_path(NORMAL_PATH JAVA_HOME)
  find_package(JNI QUIET COMPONENTS JVM)
  include(UseJava)
  set(CMAKE_JAVA_COMPILE_FLAGS -Xlint:all -Werror)
endif()
