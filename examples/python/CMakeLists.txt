if(NOT CUPRIM_PYTHON)
  cuprim_skip_test(example.python "NumPy is missing")
  return()
endif()

set(python "${CUPRIM_PYTHON}" -B)
set(main "${CMAKE_CURRENT_SOURCE_DIR}/main.py" $<TARGET_FILE:kernels>)
cuprim_add_host_example(example.python.numpy ${python} ${main} numpy)
cuprim_add_test(example.python.torch ${python} ${main} torch)
cuprim_add_test(example.python.cupy ${python} ${main} cupy)
cuprim_add_test(example.python.raw_kernel ${python} "${CMAKE_CURRENT_SOURCE_DIR}/raw_kernel.py")
cuprim_add_test(example.python.torch_extension ${python} "${CMAKE_CURRENT_SOURCE_DIR}/torch_index_add.py")
set_tests_properties(example.python.torch_extension PROPERTIES COST 100
                     ENVIRONMENT "TORCH_EXTENSIONS_DIR=${CMAKE_CURRENT_BINARY_DIR}")
