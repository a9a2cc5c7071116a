# What users of the cuprim target need. It is worked out in their project, for their toolkit, whether
# cuprim is installed or a subdirectory.
cmake_policy(VERSION 3.25)

# Sets `result` to what the project lacks for cuprim, or to nothing.
function(cuprim_find_missing result)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CXX" IN_LIST languages AND NOT "CUDA" IN_LIST languages)
    set(${result} "cuprim needs CXX or CUDA among the languages of your project()" PARENT_SCOPE)
    return()
  endif()
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND)
    unset(${result} PARENT_SCOPE)
  else()
    set(${result} "cuprim needs the CUDA Toolkit; put nvcc on PATH, or set CUDAToolkit_ROOT" PARENT_SCOPE)
  endif()
endfunction()

function(cuprim_add_usage_requirements target)
  cuprim_find_missing(missing)
  if(missing)
    message(FATAL_ERROR "${missing}")
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)

  # Left out, the runtime is the static one, as in CMake. A program that makes no CUDA calls takes
  # nothing from it.
  set(runtime "$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>")
  set(requirements
      CUDA::toolkit
      "$<$<STREQUAL:${runtime},SHARED>:CUDA::cudart>"
      "$<$<OR:$<STREQUAL:${runtime},STATIC>,$<STREQUAL:${runtime},>>:CUDA::cudart_static>")
  if("CXX" IN_LIST languages)
    find_package(Threads REQUIRED)
    list(APPEND requirements Threads::Threads)
  endif()

  # BUILD_INTERFACE keeps all this out of the installed targets file, which must stay relocatable.
  foreach(requirement IN LISTS requirements)
    target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:${requirement}>")
  endforeach()
  target_compile_options(${target} INTERFACE
    "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>>")
  if(MSVC)
    # cuprim's macros and CCCL's need the standard preprocessor, and its templates need two-phase
    # name lookup.
    target_compile_options(${target} INTERFACE
      "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor;/permissive->>"
      "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=/Zc:preprocessor,/permissive->>")
  endif()
  foreach(language CXX CUDA)
    if(language IN_LIST languages)
      string(TOLOWER ${language} prefix)
      target_compile_features(${target} INTERFACE "$<BUILD_INTERFACE:${prefix}_std_17>")
    endif()
  endforeach()
endfunction()
