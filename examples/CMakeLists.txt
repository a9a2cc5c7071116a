foreach(example byte_pairs compaction countdown deposit double_words matrix_multiply
                reproducible_sum vector_add)
  add_executable(${example} ${example}.cu)
  target_link_libraries(${example} PRIVATE cuprim::cuprim)
  cuprim_add_test(example.${example} ${example})
endforeach()

foreach(example conjugate_gradient graph_layer kmeans)
  add_executable(${example} ${example}.cu)
  target_link_libraries(${example} PRIVATE cuprim::cuprim)
  cuprim_add_host_example(example.${example} ${example})
endforeach()

add_executable(common_words common_words.cu)
target_link_libraries(common_words PRIVATE cuprim::cuprim)
cuprim_add_host_example(example.common_words common_words "${PROJECT_SOURCE_DIR}/README.md")
cuprim_add_test(example.common_words.texts bash "${PROJECT_SOURCE_DIR}/tests/consume/common_words.sh"
                $<TARGET_FILE:common_words>)

# The demo's default input is a large real file that every toolkit has.
find_file(CUPRIM_DEMO_FILE NAMES cicc ptxas nvcc NO_DEFAULT_PATH REQUIRED
          PATHS "${CUDAToolkit_BIN_DIR}/../nvvm/bin" "${CUDAToolkit_BIN_DIR}")
file(REAL_PATH "${CUPRIM_DEMO_FILE}" demo_file)
target_compile_definitions(byte_pairs PRIVATE "DEFAULT_FILE=\"${demo_file}\"")

foreach(language c java mex python)
  add_subdirectory(${language})
endforeach()
