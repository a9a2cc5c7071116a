add_subdirectory(bench)

# The demo and the benchmarks build without doctest.
find_path(CUPRIM_DOCTEST_DIR doctest/doctest.h PATHS "${CUPRIM_TOOLS_PREFIX}/include")
if(NOT CUPRIM_DOCTEST_DIR)
  message(WARNING "doctest was not found, so the tests cannot be built")
  add_test(NAME doctest_is_missing COMMAND "${CMAKE_COMMAND}" -E false)
  return()
endif()

# The host code of tests is mostly set-up and references, and optimising it costs more than it saves.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -Xcompiler=-Wno-maybe-uninitialized") # wrongly raised in CUB
if(kernels_only_compile)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0)
endif()

add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE cuprim::cuprim)
target_include_directories(test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(test_support SYSTEM INTERFACE "${CUPRIM_DOCTEST_DIR}")
target_compile_definitions(test_support INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

# One program holds the unit tests. Each of its files is a ctest test for each suite that it has.
set(on_both
    algorithm/accumulator/exact.cu
    algorithm/accumulator/statistics.cu algorithm/accumulator/types.cu
    algorithm/aggregate.cu algorithm/elementwise/elementwise.cu algorithm/exact_sums.cu
    algorithm/exp_log.cu algorithm/fixed_sums.cu algorithm/statistics.cu algorithm/sum_exact.cu
    algorithm/heads.cu algorithm/views.cu
    algorithm/scatter/invalid_index.cu algorithm/segments.cu algorithm/source/binned.cu
    algorithm/source/gathered.cu algorithm/source/row_sources.cu
    algorithm/scatter/rows.cu algorithm/source/histogram.cu
    atomic/cases.cu atomic/floats.cu atomic/integers.cu bits/bits.cu differential/differential.cpp
    faults/scarce_memory.cu faults/stress.cu grouping/distinct_keys.cu grouping/sort_indices.cu
    interop/c.cu timing/timing.cu)
if(TARGET CUDA::nvrtc)
  list(APPEND on_both interop/nvrtc.cu)
else()
  cuprim_skip_test(interop/nvrtc "NVRTC is missing")
endif()
set(on_cpu ${on_both}
    algorithm/scatter/planner.cpp algorithm/scatter/row_planner.cpp
    atomic/accumulator/exact_arithmetic.cpp core/core.cu core/wide_integer.cpp
    runtime/host_threads.cpp runtime/resource.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND on_cpu algorithm/float_mode.cpp)
endif()
set(on_gpu ${on_both} algorithm/accumulator/accuracy.cu algorithm/scatter/shapes.cu
    algorithm/scatter/buckets.cu algorithm/scatter/owners.cu algorithm/scatter/staged.cu
    algorithm/scatter/strategies.cu atomic/table/block_combiner.cu atomic/warp.cu
    algorithm/accumulator/estimate.cu algorithm/scatter/row_strategies.cu atomic/warp_group.cu
    faults/each_once.cu faults/every_algorithm.cu faults/huge.cu interop/thrust.cu runtime/buffer.cu runtime/capture.cu
    runtime/launch.cu runtime/per_thread.cu)
set(unit_sources support/hostile_memory.cpp differential/draw.cpp differential/forms.cpp
                 differential/reference.cpp differential/segments.cu grouping/differential.cu
                 differential/aggregates.cu differential/exact_sums.cu differential/reductions.cu
                 differential/rows.cu differential/statistics.cu differential/sums.cu)

add_executable(cuprim_tests)
foreach(suite cpu gpu)
  foreach(file IN LISTS on_${suite})
    list(APPEND unit_sources ${file})
    cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE name)
    cuprim_add_test(${name}.${suite} cuprim_tests --test-suite=${suite} --source-file=*/${file})
  endforeach()
endforeach()
set_tests_properties(faults/stress.gpu differential/differential.gpu PROPERTIES COST 100)

list(REMOVE_DUPLICATES unit_sources)
set(host_sources ${unit_sources})
list(FILTER host_sources INCLUDE REGEX "cpp$")
target_sources(cuprim_tests PRIVATE ${host_sources})
target_link_libraries(cuprim_tests PRIVATE test_main $<TARGET_NAME_IF_EXISTS:CUDA::nvrtc>)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
target_compile_definitions(cuprim_tests PRIVATE "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\""
                                                "CUDA_HEADERS=\"${cuda_headers}\"")
foreach(group "algorithm|differential|faults" "atomic|bits|core|grouping|interop|runtime|timing")
  set(members ${unit_sources})
  list(FILTER members INCLUDE REGEX "^(${group})/.*cu$")
  cuprim_add_sources(cuprim_tests ${members})
endforeach()

add_executable(debug_tests)
cuprim_add_sources(debug_tests atomic/warp.cu atomic/warp_group.cu atomic/table/block_combiner.cu)
target_link_libraries(debug_tests PRIVATE test_main)
target_compile_options(debug_tests PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-G>")
cuprim_add_test(atomic/debug_build.gpu debug_tests --test-suite=gpu)

add_executable(exit_test runtime/exit.cu)
target_link_libraries(exit_test PRIVATE cuprim::cuprim)
cuprim_add_test(runtime/exit.gpu exit_test)
set_tests_properties(runtime/exit.gpu PROPERTIES FAIL_REGULAR_EXPRESSION "rror|terminate")

add_executable(ended_context runtime/ended_context.cu)
target_link_libraries(ended_context PRIVATE cuprim::cuprim)
cuprim_add_test(runtime/ended_context.gpu ended_context)

add_executable(first_call_fork runtime/first_call_fork.cpp)
target_link_libraries(first_call_fork PRIVATE cuprim::cuprim)
cuprim_add_test(runtime/first_call_fork.cpu first_call_fork)

# The host's paths again, as plain C++ under the host's sanitizers, linked with no CUDA library.
add_library(host_test_main OBJECT support/main.cpp)
target_link_libraries(host_test_main PUBLIC test_support)
target_compile_definitions(host_test_main PUBLIC CUPRIM_TEST_HOST_ONLY)
target_compile_options(host_test_main PUBLIC -O0)
foreach(sanitizer thread address)
  set(program ${sanitizer}_sanitizer)
  set(checks -fsanitize=${sanitizer} $<$<STREQUAL:${sanitizer},address>:-fsanitize=undefined>)
  add_executable(${program} support/threaded.cpp)
  target_link_libraries(${program} PRIVATE host_test_main)
  target_compile_options(${program} PRIVATE ${checks} -fno-sanitize-recover=all)
  target_link_options(${program} PRIVATE ${checks})
  set_target_properties(${program} PROPERTIES CUDA_RUNTIME_LIBRARY None)
  # Older sanitizers cannot start with the address randomisation of newer kernels.
  cuprim_add_test(${program} setarch --addr-no-randomize $<TARGET_FILE:${program}> --test-suite=cpu
                  "--test-case-exclude=heavy: long*,heavy: outputs*")
endforeach()

add_executable(long_inputs support/long_inputs.cpp)
target_link_libraries(long_inputs PRIVATE host_test_main)
set_source_files_properties(support/long_inputs.cpp PROPERTIES COMPILE_OPTIONS -O1)
foreach(name algorithm/accumulator/accuracy algorithm/scatter/shapes)
  cuprim_add_test(${name}.cpu long_inputs --test-suite=cpu --source-file=*/${name}.cu)
endforeach()

add_executable(other_machines runtime/other_machines.cpp runtime/fake_cuda.cpp compile/users_names.cpp)
target_link_libraries(other_machines PRIVATE host_test_main)
# Its own definitions take the place of the shared runtime's; the others are linked but never called.
set_target_properties(other_machines PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
cuprim_add_test(runtime/other_machines.cpu other_machines --test-suite=cpu --source-file=*/runtime/*)
cuprim_add_test(compile/users_names other_machines --test-suite=cpu --source-file=*/compile/*)

if(EXISTS "${cuda_headers}/nvtx3")
  add_executable(nvtx_ranges runtime/nvtx.cpp)
  target_link_libraries(nvtx_ranges PRIVATE host_test_main ${CMAKE_DL_LIBS})
  cuprim_add_test(runtime/nvtx.cpu nvtx_ranges --test-suite=cpu)
else()
  cuprim_skip_test(runtime/nvtx.cpu "NVTX is missing")
endif()

if(CUPRIM_PYTHON)
  add_library(numpy_bridge MODULE algorithm/source/numpy_bridge.cu)
  add_library(statistics_bridge MODULE algorithm/statistics_bridge.cu)
  target_link_libraries(numpy_bridge PRIVATE cuprim::cuprim)
  target_link_libraries(statistics_bridge PRIVATE cuprim::cuprim)
  foreach(suite cpu gpu)
    cuprim_add_test(algorithm/source/against_numpy.${suite} "${CUPRIM_PYTHON}"
                    "${CMAKE_CURRENT_SOURCE_DIR}/algorithm/source/against_numpy.py"
                    $<TARGET_FILE:numpy_bridge> ${suite})
    cuprim_add_test(algorithm/against_references.${suite} "${CUPRIM_PYTHON}"
                    "${CMAKE_CURRENT_SOURCE_DIR}/algorithm/against_references.py"
                    $<TARGET_FILE:statistics_bridge> ${suite})
  endforeach()
else()
  cuprim_skip_test(algorithm/source/against_numpy "NumPy is missing")
endif()

add_subdirectory(codegen)
add_subdirectory(consume)
add_subdirectory(interop)
add_subdirectory(compile)
