#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "support/big_sum.hpp"

namespace test {

template <class T>
inline constexpr float_shape shape_of{};
template <>
inline constexpr float_shape shape_of<__half>{11, -24, 16};
template <>
inline constexpr float_shape shape_of<__nv_bfloat16>{8, -133, 128};
template <>
inline constexpr float_shape shape_of<float>{24, -149, 128};
template <>
inline constexpr float_shape shape_of<double>{53, -1074, 1024};

}  // namespace test
