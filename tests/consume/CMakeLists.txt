foreach(way installed subdirectory fetched include_path)
  add_test(NAME consume/${way}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" ${way} "${CMAKE_COMMAND}"
                   "${CMAKE_CUDA_COMPILER}" "${CMAKE_CXX_COMPILER}" "${CMAKE_GENERATOR}")
endforeach()
add_test(NAME consume/demo_inputs COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/demo.sh" $<TARGET_FILE:byte_pairs>)

# Two shared libraries that instantiate the same templates, for different chips.
foreach(chip 75 80)
  add_library(for_sm_${chip} SHARED two_chips_library.cu)
  target_link_libraries(for_sm_${chip} PRIVATE cuprim::cuprim)
  target_compile_definitions(for_sm_${chip} PRIVATE ENTRY=chip_of_${chip})
  # Unoptimised, so that inlining cannot hide a clash of symbols.
  target_compile_options(for_sm_${chip} PRIVATE -Xcompiler=-O0)
  set_target_properties(for_sm_${chip} PROPERTIES CUDA_ARCHITECTURES ${chip}-virtual)
endforeach()
add_executable(two_chips two_chips.cpp)
target_link_libraries(two_chips PRIVATE for_sm_75 for_sm_80 cuprim::cuprim)
cuprim_add_test(consume/two_chips.gpu two_chips)
