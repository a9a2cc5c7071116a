# These read generated code, so they need no GPU.
foreach(sm 75 80 90 100)
  cuprim_add_test(codegen/atomics.sm_${sm} bash "${CMAKE_CURRENT_SOURCE_DIR}/atomics.sh" ${sm}
                  "${CMAKE_CUDA_COMPILER}" -ccbin "${CMAKE_CXX_COMPILER}")
endforeach()
cuprim_add_test(codegen/ptx bash "${CMAKE_CURRENT_SOURCE_DIR}/ptx.sh"
                "${CMAKE_CUDA_COMPILER}" -ccbin "${CMAKE_CXX_COMPILER}")
cuprim_add_test(codegen/no_doubles bash "${CMAKE_CURRENT_SOURCE_DIR}/no_doubles.sh"
                "${CMAKE_CUDA_COMPILER}" -ccbin "${CMAKE_CXX_COMPILER}")
