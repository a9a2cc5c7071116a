// The first include of each public header that needs the host's standard library.
#pragma once

#include <cuprim/core/detail/compiler/standard.hpp>

#ifdef __CUDACC_RTC__
#include <cuprim: under NVRTC, include only cuprim/atomic.hpp and cuprim/bits.hpp>
#endif
