// A shared library of a user's, with its own copy of the CUDA runtime. plugins.cpp loads two.
#include <cuprim/cuprim.hpp>
#include <cuprim/interop/c.hpp>
#include <vector>

// The libraries differ in this type, so that they have some kernels in common and some of their
// own.
#ifndef PLUGIN_VALUE
#define PLUGIN_VALUE float
#endif

/// With default visibility, it would draw a warning if cuprim's types were hidden.
struct holder {
  cuprim::gpu gpu;
  cuprim::device_buffer<float> sums;
};

extern "C" int plugin_count_on_host() {
  std::vector<int> count(1);
  cuprim::bincount(cuprim::cpu{4}, std::vector<int>(1 << 20), count);
  return count[0];
}

/// Its table needs more shared memory than a kernel gets unasked.
extern "C" float plugin_add_on_gpu() {
  const cuprim::gpu gpu;
  holder out{gpu, {gpu, 20'000, 0}};
  cuprim::scatter_add(gpu, cuprim::device_buffer<int>(gpu, 5'000'000, 7),
                      cuprim::device_buffer<PLUGIN_VALUE>(gpu, 5'000'000, 1), out.sums);
  std::vector<float> sums = out.sums.to_host();
  cuprim::scatter_add(cuprim::staged{}, std::vector<int>{7}, std::vector<float>{1}, sums);
  return sums[7];
}

extern "C" void plugin_throw() { static_cast<void>(cuprim::cpu{-1}); }

extern "C" const char* plugin_last_error(const char* fault) {
  if (fault != nullptr) cuprim::c::guard([&] { throw cuprim::error(fault); });
  return cuprim::c::last_error();
}
