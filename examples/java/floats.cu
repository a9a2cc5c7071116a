// The native methods of Floats.java.
#include <algorithm>
#include <climits>
#include <cstdint>
#include <cuprim/cuprim.hpp>
#include <cuprim/interop/jni.hpp>
#include <string>
#include <vector>

#include "../host_executor.hpp"
#include "replacing_file.hpp"

namespace jni = cuprim::jni;

namespace {

struct counting_from {
  std::size_t first;

  CUPRIM_HOST_DEVICE float operator()(std::size_t i) const { return static_cast<float>(first + i); }
};

std::size_t element_count(jint nx, jint nz) {
  const std::int64_t count = std::int64_t{nx} * nz;
  if (nx >= 0 && nz >= 0 && count <= INT_MAX) return static_cast<std::size_t>(count);
  throw cuprim::argument_error(
      std::to_string(nx) + " x " + std::to_string(nz) +
      " floats: sizes must not be negative, and their product must fit an int");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): JNI dictates the names
extern "C" {

JNIEXPORT void JNICALL Java_Floats_writeFloats(JNIEnv* env, jclass, jint nx, jint nz,
                                               jstring path) {
  jni::guard(env, [&] {
    const std::size_t count = element_count(nx, nz);
    example::replacing_file file(jni::utf8(env, path, "path"));
    std::vector<float> block;
    for (std::size_t done = 0; done < count; done += block.size()) {
      block.resize(std::min<std::size_t>(count - done, 1U << 22U));
      example::with_host_executor([&](const auto& executor) {
        cuprim::generate(executor, block, counting_from{done + 1});
      });
      file.write(block.data(), block.size() * sizeof(float));
    }
    file.commit();
  });
}

JNIEXPORT void JNICALL Java_Floats_scatterAddExact(JNIEnv* env, jclass, jintArray indices,
                                                   jfloatArray values, jfloatArray sums) {
  jni::guard(env, [&] {
    const jni::array<const jint> keys(env, indices, "indices");
    const jni::array<const jfloat> terms(env, values, "values");
    const jni::array<jfloat> out(env, sums, "sums");
    example::with_host_executor(
        [&](const auto& executor) { cuprim::scatter_add_exact(executor, keys, terms, out); });
  });
}

JNIEXPORT void JNICALL Java_Floats_twice(JNIEnv* env, jclass, jobject items) {
  jni::guard(env, [&] {
    const auto all = jni::direct_span<jfloat>(env, items, "items");
    example::with_host_executor(
        [&](const auto& executor) { cuprim::transform(executor, all, all, example::times_two{}); });
  });
}

JNIEXPORT jstring JNICALL Java_Floats_executor(JNIEnv* env, jclass) {
  return jni::guard(env, [&] { return env->NewStringUTF(example::host_executor_name()); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
