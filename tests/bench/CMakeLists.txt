if(kernels_only_compile)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0)
endif()

add_executable(cuprim_bench main.cpp report.cpp cub_peers.cu host_scatter.cpp)
cuprim_add_sources(cuprim_bench atomics.cu combining.cu elementwise.cu exact.cu histogram.cu quiet.cu
                   row_grid.cu rows.cu scatter.cu staged.cu sweep.cu jobs/boosting.cu jobs/deposit.cu
                   jobs/depth.cu jobs/kmeans.cu jobs/splats.cu jobs/tables.cu)
target_include_directories(cuprim_bench PRIVATE ..)
target_link_libraries(cuprim_bench PRIVATE cuprim::cuprim)
