if(NOT TARGET JNI::JNI)
  cuprim_skip_test(example.java "A JDK is missing")
  return()
endif()

add_library(floats SHARED floats.cu)
target_link_libraries(floats PRIVATE cuprim::cuprim JNI::JNI)

add_jar(floats_jar Floats.java Main.java OUTPUT_NAME floats)
cuprim_add_java_test(example.java "${Java_JAVA_EXECUTABLE}" -Xcheck:jni -Djava.library.path=.
                     -cp floats.jar Main floats.raw)
add_dependencies(gpu_tests floats floats_jar)
