// For Java's native methods. Everything here belongs inside `guard`, on the thread that Java
// called.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/core/span.hpp>
#include <cuprim/interop/c.hpp>
#include <cuprim/interop/detail/java.hpp>
#include <string>
#include <type_traits>

namespace cuprim::jni {

/// Makes `guard` throw a Java exception of your choice. `java_class`, such as
/// "java/io/IOException", must outlive it.
class exception : public error {
 public:
  exception(const char* java_class, const std::string& message)
      : error(message), java_class_(java_class) {}

  [[nodiscard]] const char* java_class() const noexcept { return java_class_; }

 private:
  const char* java_class_;
};

}  // namespace cuprim::jni

namespace cuprim::detail {

inline const char* java_class_for(cuprim_status status) noexcept {
  switch (status) {
    case CUPRIM_ARGUMENT_ERROR:
      return "java/lang/IllegalArgumentException";
    case CUPRIM_INDEX_ERROR:
      return "java/lang/ArrayIndexOutOfBoundsException";
    case CUPRIM_OUT_OF_MEMORY:
      return "java/lang/OutOfMemoryError";
    default:
      return "java/lang/RuntimeException";
  }
}

/// It comes first in every function here, since JNI forbids most calls while an exception is
/// pending.
inline void require_object(JNIEnv* env, jobject object, const char* name) {
  detail::check_java(env);
  if (object == nullptr)
    throw jni::exception("java/lang/NullPointerException", message({name, " is null"}));
}

}  // namespace cuprim::detail

namespace cuprim::jni {

/// Returns `function()`. If that throws, returns zero, and the native method throws in Java. A Java
/// exception that is already pending is the one thrown.
template <class Function>
CUPRIM_DETAIL_LOCAL auto guard(JNIEnv* env, Function&& function) noexcept {
  using result = decltype(function());
  if constexpr (std::is_void_v<result>) {
    const char* chosen = nullptr;
    const cuprim_status status = c::guard([&] {
      try {
        function();
      } catch (const exception& thrown) {
        chosen = thrown.java_class();
        throw;
      }
    });
    if (status == CUPRIM_OK) return;
    detail::throw_in_java(env, chosen != nullptr ? chosen : detail::java_class_for(status),
                          c::last_error());
  } else {
    result value{};
    jni::guard(env, [&] { value = function(); });
    return value;
  }
}

/// The elements of a Java array, as host data, for a scope. The JVM may copy them, and unless `T`
/// is const copies them back at the end. `name` is for the NullPointerException.
template <class T>
class array {
  static constexpr auto java = detail::java_type_of<std::remove_const_t<T>>();
  using handle = typename decltype(java)::array;

 public:
  array(JNIEnv* env, handle elements, const char* name = "an array")
      : env_(env), handle_(elements) {
    detail::require_object(env, elements, name);
    size_ = static_cast<std::size_t>(env->GetArrayLength(elements));
    data_ = (env->*java.acquire)(elements, nullptr);
    if (data_ != nullptr) return;
    detail::check_java(env);
    if (size_ != 0) throw out_of_memory(detail::message({"the JVM cannot copy ", name}));
  }
  array(const array&) = delete;
  array& operator=(const array&) = delete;
  ~array() {
    if (data_ != nullptr) (env_->*java.release)(handle_, data_, std::is_const_v<T> ? JNI_ABORT : 0);
  }

  [[nodiscard]] T* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] host_span<T> span() const noexcept { return {data_, size_}; }

 private:
  JNIEnv* env_;
  handle handle_;
  std::remove_const_t<T>* data_;
  std::size_t size_;
};

/// A direct buffer from its position to its limit, with no copy. It is a ByteBuffer or a buffer of
/// `T`, aligned, in the native byte order and, unless `T` is const, writable. Otherwise throws
/// `argument_error`.
template <class T>
host_span<T> direct_span(JNIEnv* env, jobject buffer, const char* name = "a buffer") {
  using namespace detail;
  detail::require_object(env, buffer, name);
  const local_frame frame(env);
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw_argument_error({name, fault});
  };
  const auto ask = [&](auto call, const char* method, const char* signature) {
    return detail::checked(env,
                           (env->*call)(buffer, detail::method_of(env, buffer, method, signature)));
  };

  const bool of_bytes = detail::is_instance(env, buffer, "java/nio/ByteBuffer");
  require(of_bytes || detail::is_instance(
                          env, buffer, detail::java_type_of<std::remove_const_t<T>>().buffer_class),
          " has the wrong type of element");
  require(env->GetDirectBufferCapacity(buffer) >= 0, " is not a direct buffer");
  require(std::is_const_v<T> || ask(&JNIEnv::CallBooleanMethod, "isReadOnly", "()Z") == JNI_FALSE,
          " is read-only");
  jclass orders = detail::java_class(env, "java/nio/ByteOrder");
  const char* const gives_order = "()Ljava/nio/ByteOrder;";
  jobject native = detail::checked(
      env, env->CallStaticObjectMethod(
               orders,
               detail::checked(env, env->GetStaticMethodID(orders, "nativeOrder", gives_order))));
  require(sizeof(T) == 1 || env->IsSameObject(ask(&JNIEnv::CallObjectMethod, "order", gives_order),
                                              native) == JNI_TRUE,
          " is not in the native byte order");

  const std::size_t unit = of_bytes ? 1 : sizeof(T);
  const std::size_t bytes = unit * ask(&JNIEnv::CallIntMethod, "remaining", "()I");
  char* const start = static_cast<char*>(env->GetDirectBufferAddress(buffer)) +
                      unit * ask(&JNIEnv::CallIntMethod, "position", "()I");
  require(bytes % sizeof(T) == 0, " ends inside an element");
  require(reinterpret_cast<std::uintptr_t>(start) % alignof(T) == 0, " is misaligned");
  return {reinterpret_cast<T*>(start), bytes / sizeof(T)};
}

/// A Java string in standard UTF-8.
inline std::string utf8(JNIEnv* env, jstring text, const char* name = "a string") {
  using namespace detail;
  detail::require_object(env, text, name);
  const local_frame frame(env);
  jmethodID encode = detail::method_of(env, text, "getBytes", "(Ljava/lang/String;)[B");
  jobject encoded = detail::checked(
      env, env->CallObjectMethod(text, encode, detail::checked(env, env->NewStringUTF("UTF-8"))));
  const jni::array<const jbyte> bytes(env, static_cast<jbyteArray>(encoded));
  return {bytes.data(), bytes.data() + bytes.size()};
}

}  // namespace cuprim::jni
