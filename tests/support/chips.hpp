// The published limits of some cards: multiprocessors, shared memory for one block, and L2 cache.
#pragma once

#include <cuprim/runtime/detail/device_limits.hpp>

namespace test {

struct chip {
  const char* name;
  cuprim::detail::device_limits limits;
};

inline constexpr unsigned kib = 1024;
inline constexpr unsigned mib = 1024 * kib;

inline constexpr chip t4{"T4", {40, 64 * kib, 4 * mib, false}};
inline constexpr chip rtx_4090{"RTX 4090", {128, 99 * kib, 72 * mib, false}};
inline constexpr chip chips[] = {t4,
                                 {"A100", {108, 163 * kib, 40 * mib, false}},
                                 {"RTX 3090", {82, 99 * kib, 6 * mib, false}},
                                 rtx_4090,
                                 {"H100", {132, 227 * kib, 50 * mib}},
                                 {"B200", {148, 227 * kib, 126 * mib}},
                                 {"RTX 5090", {170, 99 * kib, 96 * mib}}};

}  // namespace test
