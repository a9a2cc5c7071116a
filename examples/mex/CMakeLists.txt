find_program(CUPRIM_OCTAVE octave-cli)
find_program(CUPRIM_MKOCTFILE mkoctfile)
if(NOT CUPRIM_OCTAVE OR NOT CUPRIM_MKOCTFILE)
  cuprim_skip_test(example.mex "Octave or its mkoctfile is missing")
  return()
endif()

execute_process(COMMAND "${CUPRIM_MKOCTFILE}" -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(times_two MODULE times_two.cu)
target_link_libraries(times_two PRIVATE cuprim::cuprim)
target_include_directories(times_two SYSTEM PRIVATE "${octave_headers}")
set_target_properties(times_two PROPERTIES PREFIX "" SUFFIX .mex)
cuprim_add_host_example(example.mex "${CUPRIM_OCTAVE}" --norc --no-history "${CMAKE_CURRENT_SOURCE_DIR}/main.m")
