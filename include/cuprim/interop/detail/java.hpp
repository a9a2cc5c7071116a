// Checked calls into Java, and the Java types that stand for C++ ones.
#pragma once

#include <jni.h>

#include <cstring>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>

namespace cuprim::detail {

/// Unwinds to `jni::guard`, which leaves the JVM's own exception to be thrown.
inline void check_java(JNIEnv* env) {
  if (env->ExceptionCheck() == JNI_TRUE) throw error("a Java exception is pending");
}

template <class Result>
Result checked(JNIEnv* env, Result result) {
  detail::check_java(env);
  return result;
}

/// Frees the local references made in its scope.
class local_frame {
 public:
  explicit local_frame(JNIEnv* env) : env_(env) { detail::checked(env, env->PushLocalFrame(16)); }
  local_frame(const local_frame&) = delete;
  local_frame& operator=(const local_frame&) = delete;
  ~local_frame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

inline jclass java_class(JNIEnv* env, const char* name) {
  return detail::checked(env, env->FindClass(name));
}

inline bool is_instance(JNIEnv* env, jobject object, const char* class_name) {
  return env->IsInstanceOf(object, detail::java_class(env, class_name)) == JNI_TRUE;
}

inline jmethodID method_of(JNIEnv* env, jobject object, const char* name, const char* signature) {
  return detail::checked(env, env->GetMethodID(env->GetObjectClass(object), name, signature));
}

template <class... Arguments>
jobject construct(JNIEnv* env, const char* class_name, const char* signature,
                  Arguments... arguments) {
  jclass type = detail::java_class(env, class_name);
  jmethodID constructor = detail::checked(env, env->GetMethodID(type, "<init>", signature));
  return detail::checked(env, env->NewObject(type, constructor, arguments...));
}

/// JNI's own string functions use a modified UTF-8, so text goes through Java's decoder.
inline void throw_in_java(JNIEnv* env, const char* class_name, const char* text) noexcept try {
  detail::check_java(env);
  const local_frame frame(env);
  const auto size = static_cast<jsize>(std::strlen(text));
  jbyteArray bytes = detail::checked(env, env->NewByteArray(size));
  env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text));
  detail::check_java(env);
  jobject words = detail::construct(env, "java/lang/String", "([BLjava/lang/String;)V", bytes,
                                    detail::checked(env, env->NewStringUTF("UTF-8")));
  env->Throw(
      static_cast<jthrowable>(detail::construct(env, class_name, "(Ljava/lang/String;)V", words)));
} catch (...) {  // NOLINT(bugprone-empty-catch): another Java exception is pending in its place
}

template <class Array, class Element>
struct java_type {
  using array = Array;

  Element* (JNIEnv::*acquire)(Array, jboolean*);
  void (JNIEnv::*release)(Array, Element*, jint);
  const char* buffer_class;
};

template <class T>
constexpr auto java_type_of() {
  using env = JNIEnv;
  if constexpr (std::is_same_v<T, jboolean>) {
    return java_type<jbooleanArray, T>{&env::GetBooleanArrayElements,
                                       &env::ReleaseBooleanArrayElements, "java/nio/ByteBuffer"};
  } else if constexpr (std::is_same_v<T, jbyte>) {
    return java_type<jbyteArray, T>{&env::GetByteArrayElements, &env::ReleaseByteArrayElements,
                                    "java/nio/ByteBuffer"};
  } else if constexpr (std::is_same_v<T, jchar>) {
    return java_type<jcharArray, T>{&env::GetCharArrayElements, &env::ReleaseCharArrayElements,
                                    "java/nio/CharBuffer"};
  } else if constexpr (std::is_same_v<T, jshort>) {
    return java_type<jshortArray, T>{&env::GetShortArrayElements, &env::ReleaseShortArrayElements,
                                     "java/nio/ShortBuffer"};
  } else if constexpr (std::is_same_v<T, jint>) {
    return java_type<jintArray, T>{&env::GetIntArrayElements, &env::ReleaseIntArrayElements,
                                   "java/nio/IntBuffer"};
  } else if constexpr (std::is_same_v<T, jlong>) {
    return java_type<jlongArray, T>{&env::GetLongArrayElements, &env::ReleaseLongArrayElements,
                                    "java/nio/LongBuffer"};
  } else if constexpr (std::is_same_v<T, jfloat>) {
    return java_type<jfloatArray, T>{&env::GetFloatArrayElements, &env::ReleaseFloatArrayElements,
                                     "java/nio/FloatBuffer"};
  } else {
    static_assert(std::is_same_v<T, jdouble>, "cuprim: not one of Java's primitive types");
    return java_type<jdoubleArray, T>{&env::GetDoubleArrayElements,
                                      &env::ReleaseDoubleArrayElements, "java/nio/DoubleBuffer"};
  }
}

}  // namespace cuprim::detail
