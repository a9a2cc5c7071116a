// What the examples' main functions share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuprim/runtime/gpu.hpp>
#include <exception>
#include <stdexcept>
#include <string>

namespace example {

inline void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("wrong result: expected " + claim);
}

inline bool gpu_is_required() {
  const char* const setting = std::getenv("CUPRIM_REQUIRE_GPU");
  return setting != nullptr && std::string(setting) == "1";
}

/// Runs `body` and gives the exit status.
template <class Body>
int run(Body body) try {
  if (cuprim::gpu_count() == 0 && gpu_is_required()) {
    throw std::runtime_error("no GPU found, and CUPRIM_REQUIRE_GPU=1");
  }
  body();
  return 0;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

/// As `run`, but with no GPU it gives 77, which test runners read as "skipped".
template <class Body>
int run_on_gpu(Body body) {
  if (cuprim::gpu_count() > 0 || gpu_is_required()) return run(body);
  std::puts("No GPU found: skipped.");
  return 77;
}

}  // namespace example
