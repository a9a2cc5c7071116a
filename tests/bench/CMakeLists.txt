add_executable(cuprim_bench main.cpp report.cpp cub_peers.cu atomics.cu combining.cu elementwise.cu
                            exact.cu histogram.cu host_scatter.cpp rows.cu scatter.cu)
target_link_libraries(cuprim_bench PRIVATE cuprim::cuprim)
