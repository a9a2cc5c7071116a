// Shared libraries that use cuprim keep their state apart, and can be unloaded.
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "support/test.hpp"

namespace {

class plugin {
 public:
  plugin(const char* path, int scope) : handle_(dlopen(path, RTLD_NOW | scope)) {
    REQUIRE(handle_ != nullptr);
  }
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;
  ~plugin() { dlclose(handle_); }

  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(handle_, name))(arguments...);
  }

 private:
  void* handle_;
};

std::ptrdiff_t threads_now() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

CPU_TEST("an unloaded library leaves no threads behind") {
  const std::ptrdiff_t before = threads_now();
  for (int round = 0; round < 20; ++round) {
    CHECK(plugin(FIRST_PLUGIN, RTLD_LOCAL).call<int>("plugin_count_on_host") == 1 << 20);
    REQUIRE(dlopen(FIRST_PLUGIN, RTLD_NOW | RTLD_NOLOAD) == nullptr);
  }
  // A joined thread can stay listed for a moment.
  for (int tries = 0; tries < 100 && threads_now() != before; ++tries) usleep(10'000);
  CHECK(threads_now() == before);
}

CPU_TEST("errors cross between libraries, and each has its own last error") {
  const plugin first(FIRST_PLUGIN, RTLD_GLOBAL);
  const plugin second(SECOND_PLUGIN, RTLD_GLOBAL);
  CHECK_THROWS_AS(second.call<void>("plugin_throw"), cuprim::argument_error);
  first.call<const char*>("plugin_last_error", "the first's");
  CHECK(second.call<const char*>("plugin_last_error", "the second's") ==
        std::string("the second's"));
  CHECK(first.call<const char*>("plugin_last_error", static_cast<const char*>(nullptr)) ==
        std::string("the first's"));
  CHECK(second.call<int>("plugin_count_on_host") == 1 << 20);
}

GPU_TEST(
    "two libraries, each with its own runtime, launch their own kernels, and can be reloaded") {
  CUPRIM_CHECK(cudaSetDevice(0));  // keeps the context between loads, as a host program would
  for (int round = 0; round < 3; ++round) {
    const plugin first(FIRST_PLUGIN, RTLD_GLOBAL);
    const plugin second(SECOND_PLUGIN, RTLD_GLOBAL);
    CHECK(first.call<float>("plugin_add_on_gpu") == 5'000'001);
    CHECK(second.call<float>("plugin_add_on_gpu") == 5'000'001);
  }
}
