# What users of the cuprim target need. It is worked out in their project, for their toolkit, whether
# cuprim is installed or a subdirectory.
cmake_policy(VERSION 3.25)

function(cuprim_add_usage_requirements target)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CXX" IN_LIST languages AND NOT "CUDA" IN_LIST languages)
    message(FATAL_ERROR "cuprim needs CXX or CUDA among the languages of your project()")
  endif()
  find_package(CUDAToolkit REQUIRED)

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
  foreach(language CXX CUDA)
    if(language IN_LIST languages)
      string(TOLOWER ${language} prefix)
      target_compile_features(${target} INTERFACE "$<BUILD_INTERFACE:${prefix}_std_17>")
    endif()
  endforeach()
endfunction()
