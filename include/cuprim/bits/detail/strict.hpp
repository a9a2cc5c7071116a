// Arithmetic that every processor rounds alike, under any compiler flags: no step is fused with
// another, reordered, approximated or flushed. The host must be in its default floating-point mode.
#pragma once

#include <cuprim/bits/detail/float_format.hpp>

namespace cuprim::detail {

#ifdef __CUDA_ARCH__
#define CUPRIM_DETAIL_STRICT(name, instruction, on_host)      \
  template <class Real>                                       \
  CUPRIM_HOST_DEVICE Real name(Real a, Real b) {              \
    if constexpr (sizeof(Real) == 4) {                        \
      asm(instruction ".f32 %0, %0, %1;" : "+f"(a) : "f"(b)); \
    } else {                                                  \
      asm(instruction ".f64 %0, %0, %1;" : "+d"(a) : "d"(b)); \
    }                                                         \
    return a;                                                 \
  }
#else
#define CUPRIM_DETAIL_STRICT(name, instruction, on_host) \
  template <class Real>                                  \
  CUPRIM_HOST_DEVICE Real name(Real a, Real b) {         \
    return detail::opaque(static_cast<Real>(on_host));   \
  }
#endif

/// `x`, of which the host's optimiser then knows nothing.
template <class Real>
CUPRIM_HOST_DEVICE Real opaque(Real x) {
  CUPRIM_DETAIL_HIDE_FLOAT(x);
  return x;
}

CUPRIM_DETAIL_STRICT(add_nearest, "add.rn", a + b)
CUPRIM_DETAIL_STRICT(sub_nearest, "sub.rn", a - b)
CUPRIM_DETAIL_STRICT(mul_nearest, "mul.rn", a* b)
// Compilers approximate only quotients of floats. That of two doubles rounds to the right one.
CUPRIM_DETAIL_STRICT(div_nearest, "div.rn", detail::opaque(detail::opaque<double>(a) / b))
#undef CUPRIM_DETAIL_STRICT

/// A float or double whose operators are those functions.
template <class Real>
struct strict {
  Real value;

  CUPRIM_HOST_DEVICE strict(Real x) : value(x) {}

  CUPRIM_HOST_DEVICE friend strict operator+(strict a, strict b) {
    return detail::add_nearest(a.value, b.value);
  }
  CUPRIM_HOST_DEVICE friend strict operator-(strict a, strict b) {
    return detail::sub_nearest(a.value, b.value);
  }
  CUPRIM_HOST_DEVICE friend strict operator*(strict a, strict b) {
    return detail::mul_nearest(a.value, b.value);
  }
  CUPRIM_HOST_DEVICE friend strict operator/(strict a, strict b) {
    return detail::div_nearest(a.value, b.value);
  }
};

}  // namespace cuprim::detail
