// The native methods of FloatsTest.java, for what the Java example never does.
#include <cuprim/interop/jni.hpp>
#include <new>

namespace jni = cuprim::jni;

namespace {

template <class T, class Handle>
std::size_t flip(JNIEnv* env, Handle elements) {
  const jni::array<T> items(env, elements);
  for (T& item : items.span()) item = item == 0 ? 1 : 0;
  return items.size();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): JNI dictates the names
extern "C" {

JNIEXPORT jint JNICALL Java_FloatsTest_fail(JNIEnv* env, jclass, jint how) {
  return jni::guard(env, [&]() -> jint {
    if (how == 0) CUPRIM_CHECK(cudaMemcpy(nullptr, nullptr, 4, cudaMemcpyHostToDevice));
    if (how == 1) throw std::bad_alloc();
    jintArray items = env->NewIntArray(1);
    jstring text = env->NewStringUTF("text");
    env->FindClass("NoSuchClass");
    if (how == 3) return static_cast<jint>(jni::array<jint>(env, items).size());
    if (how == 4) return static_cast<jint>(jni::utf8(env, text).size());
    throw cuprim::error("second");
  });
}

JNIEXPORT jlong JNICALL Java_FloatsTest_flip(JNIEnv* env, jclass, jbooleanArray z, jbyteArray b,
                                             jcharArray c, jshortArray s, jlongArray j,
                                             jdoubleArray d) {
  return jni::guard(env, [&] {
    return static_cast<jlong>(flip<jboolean>(env, z) + flip<jbyte>(env, b) + flip<jchar>(env, c) +
                              flip<jshort>(env, s) + flip<jlong>(env, j) + flip<jdouble>(env, d));
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
