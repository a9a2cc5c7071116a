if(kernels_only_compile)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0)
endif()

add_executable(cuprim_bench EXCLUDE_FROM_ALL main.cpp report.cpp cub_peers.cu host_scatter.cpp sparse_peers.cpp)
cuprim_add_sources(cuprim_bench atomics.cu cliffs.cu combining.cu elementwise.cu exact.cu histogram.cu quiet.cu
                   row_grid.cu rows.cu scatter.cu segments.cu staged.cu statistics.cu sweep.cu total.cu
                   views.cu jobs/assembly.cu jobs/boosting.cu jobs/deposit.cu jobs/depth.cu jobs/graph.cu
                   jobs/hash_grid.cu jobs/keys.cu jobs/kmeans.cu jobs/splats.cu jobs/tables.cu)
target_include_directories(cuprim_bench PRIVATE ..)
target_link_libraries(cuprim_bench PRIVATE cuprim::cuprim)
if(TARGET CUDA::cusparse)
  target_link_libraries(cuprim_bench PRIVATE CUDA::cusparse)
  set_source_files_properties(sparse_peers.cpp PROPERTIES COMPILE_DEFINITIONS HAS_CUSPARSE)
endif()

add_test(NAME compile/benchmarks
         COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target cuprim_bench)
set_tests_properties(compile/benchmarks PROPERTIES LABELS portability COST 100 TIMEOUT 1800)
