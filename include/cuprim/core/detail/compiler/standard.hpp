// The parts of the standard library that bits.hpp and atomic.hpp use, and all that NVRTC changes.
// Their headers include this one, through config.hpp, and no standard header of their own.
#pragma once

// A missing file stops every compiler at once, where an #error would be buried under others.
#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#include <cuprim: C++17 or later is needed. Compile with -std=c++17>
#endif

#ifdef __CUDACC_RTC__

// NVRTC has no standard library. libcu++ has these parts, but is too slow to include everywhere.
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace cuprim {
namespace std = ::cuda::std;
}  // namespace cuprim

// Marks a function that only the host calls. NVRTC refuses to see a host function at all.
#define CUPRIM_DETAIL_HOST __device__

#else

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#define CUPRIM_DETAIL_HOST

#endif
