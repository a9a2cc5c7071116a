add_library(kernels SHARED kernels.cu)
target_link_libraries(kernels PRIVATE cuprim::cuprim)
# For the status header. A C program needs nothing else of cuprim or CUDA.
target_include_directories(kernels INTERFACE $<TARGET_PROPERTY:cuprim::cuprim,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(from_c main.c)
target_link_libraries(from_c PRIVATE kernels)
set_target_properties(from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE C)
cuprim_add_host_example(example.c from_c)
