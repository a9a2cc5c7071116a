#include <cuprim/cuprim.hpp>
#include <cuprim/interop/c.hpp>

#include "../host_executor.hpp"
#include "kernels.h"

namespace c = cuprim::c;

cuprim_status kernels_twice(float* items, int64_t count, void* stream) {
  const auto twice = [](const auto& executor, auto all) {
    cuprim::transform(executor, all, all, example::times_two{});
  };
  return c::guard([&] {
    example::with_host_executor(
        [&](const auto& host) { c::dispatch(host, stream, twice, c::array(items, count)); });
  });
}

cuprim_status kernels_scatter_add_exact(const int64_t* indices, const float* values, int64_t count,
                                        float* sums, int64_t bins, void* stream) {
  const auto add = [](const auto& executor, auto keys, auto terms, auto out) {
    cuprim::scatter_add_exact(executor, keys, terms, out);
    executor.sync();
  };
  return c::guard([&] {
    example::with_host_executor([&](const auto& host) {
      c::dispatch(host, stream, add, c::array(indices, count), c::array(values, count),
                  c::array(sums, bins));
    });
  });
}

const char* kernels_last_error() { return c::last_error(); }

const char* kernels_host_executor() { return example::host_executor_name(); }
