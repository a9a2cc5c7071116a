foreach(way archive submodule fetched include_path no_toolkit)
  add_test(NAME consume/${way}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" ${way} "${CMAKE_COMMAND}"
                   "${CMAKE_CUDA_COMPILER}" "${CMAKE_CXX_COMPILER}" "${CMAKE_GENERATOR}")
  set_tests_properties(consume/${way} PROPERTIES LABELS portability)
endforeach()
add_test(NAME consume/demo_inputs COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/demo.sh" $<TARGET_FILE:byte_pairs>)

# Between them, these take each toolkit as C++17 and C++20, each chip, and each option on and off.
# The main build is 13.0 as C++17.
set(nvcc_own "${CMAKE_CUDA_COMPILER}")
foreach(version 12.9 13.2)
  find_program(nvcc_${version} nvcc NO_DEFAULT_PATH
               PATHS "${CUPRIM_TOOLS_PREFIX}-cuda-${version}/bin" /usr/local/cuda-${version}/bin)
endforeach()
find_program(clang clang++-22)
foreach(row "nvcc_12.9 17 75 rdc" "nvcc_12.9 20 120 per_thread" "nvcc_own 20 80 fast_math standard_cxx"
            "nvcc_own 17 90 debug rdc" "nvcc_13.2 17 100 fast_math" "nvcc_13.2 20 89 rdc per_thread"
            "clang 17 86 fast_math")
  string(REPLACE " " "." name "toolchain/${row}")
  separate_arguments(row)
  list(POP_FRONT row compiler)
  if(${compiler})
    cuprim_add_test(${name} bash "${CMAKE_CURRENT_SOURCE_DIR}/toolchain.sh" "${${compiler}}"
                    "${CMAKE_CXX_COMPILER}" "${CUDAToolkit_BIN_DIR}/.." ${row})
  else()
    cuprim_skip_test(${name} "${compiler} is missing")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS portability COST 30)
endforeach()

set(cxx "${CMAKE_CXX_COMPILER}")
find_program(mingw x86_64-w64-mingw32-g++-posix)
find_program(wine wine)
foreach(row "no_int128;cxx" "ms_intrinsics;clang" "windows;mingw;wine")
  list(POP_FRONT row way compiler)
  if(${compiler} AND (NOT row OR wine))
    cuprim_add_test(toolchain/${way} bash "${CMAKE_CURRENT_SOURCE_DIR}/host_compiler.sh" ${way}
                    "${${compiler}}" "${cuda_headers}" "${wine}")
  else()
    cuprim_skip_test(toolchain/${way} "${compiler} ${row} is missing")
  endif()
  set_tests_properties(toolchain/${way} PROPERTIES LABELS portability)
endforeach()

add_executable(same_bits same_bits.cu)
target_link_libraries(same_bits PRIVATE cuprim::cuprim)
target_compile_options(same_bits PRIVATE --use_fast_math -Xcompiler=-ffast-math)
set(same_bits bash "${CMAKE_CURRENT_SOURCE_DIR}/same_bits.sh")
cuprim_add_test(consume/same_bits.gpu ${same_bits} gpu "${cxx}" "${cuda_headers}" $<TARGET_FILE:same_bits>)
cuprim_add_test(consume/same_bits.cpu ${same_bits} cpu "${cxx}" "${cuda_headers}" $<$<BOOL:${clang}>:${clang}>)
set_tests_properties(consume/same_bits.cpu PROPERTIES LABELS portability)

# Resources with CCCL 3.2's signatures, which the main build's toolkit may not have.
file(GLOB cccl_3_2 "${CUPRIM_TOOLS_PREFIX}-cuda-13.2/targets/*/include/cccl" /usr/local/cuda-13.2/include/cccl)
find_path(CUPRIM_CCCL_DIR cuda/memory_pool HINTS "${cuda_headers}/cccl" ${cccl_3_2} NO_DEFAULT_PATH)
if(CUPRIM_CCCL_DIR)
  add_executable(cccl_pool cccl_pool.cu)
  target_link_libraries(cccl_pool PRIVATE test_main)
  target_include_directories(cccl_pool BEFORE PRIVATE "${CUPRIM_CCCL_DIR}")
  cuprim_add_test(consume/cccl_pool.gpu cccl_pool --test-suite=gpu)
else()
  cuprim_skip_test(consume/cccl_pool.gpu "CCCL 3.2 is missing")
endif()

# Shared libraries that instantiate the same templates, for different chips. The last has no PTX.
# They are unoptimised, so that inlining cannot hide a clash of symbols.
set(CMAKE_CUDA_FLAGS_RELEASE -O0)
foreach(chip 75-virtual 80-virtual 86-real)
  string(REGEX MATCH "[0-9]+" sm ${chip})
  add_library(for_sm_${sm} SHARED two_chips_library.cu)
  target_link_libraries(for_sm_${sm} PRIVATE cuprim::cuprim)
  target_compile_definitions(for_sm_${sm} PRIVATE ENTRY=chip_of_${sm})
  set_target_properties(for_sm_${sm} PROPERTIES CUDA_ARCHITECTURES ${chip})
endforeach()
add_executable(two_chips two_chips.cpp)
target_link_libraries(two_chips PRIVATE for_sm_75 for_sm_80 for_sm_86 cuprim::cuprim)
cuprim_add_test(consume/two_chips.gpu two_chips)

# Two libraries of a user's. Unique symbols, which GCC's own library brings, would keep them from
# being unloaded.
add_executable(plugins plugins.cpp)
target_link_libraries(plugins PRIVATE test_main ${CMAKE_DL_LIBS})
foreach(which FIRST SECOND)
  add_library(plugin_${which} MODULE plugin.cu)
  target_link_libraries(plugin_${which} PRIVATE cuprim::cuprim)
  target_compile_options(plugin_${which} PRIVATE -Xcompiler=-fno-gnu-unique)
  target_compile_definitions(plugins PRIVATE "${which}_PLUGIN=\"$<TARGET_FILE:plugin_${which}>\"")
  add_dependencies(plugins plugin_${which})
endforeach()
target_compile_definitions(plugin_SECOND PRIVATE PLUGIN_VALUE=short)
foreach(suite cpu gpu)
  cuprim_add_test(consume/plugins.${suite} plugins --test-suite=${suite})
endforeach()
