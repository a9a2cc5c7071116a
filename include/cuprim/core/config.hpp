// The version, and the macros that let one header serve CUDA and host compilers.
#pragma once

#include <cuprim/core/detail/compiler/attributes.hpp>
#include <cuprim/core/detail/compiler/standard.hpp>

#define CUPRIM_VERSION_MAJOR 0
#define CUPRIM_VERSION_MINOR 2
#define CUPRIM_VERSION_PATCH 0

/// Marks a function or lambda as callable on the host and, in a .cu file, in kernels.
#ifdef __CUDACC__
#define CUPRIM_HOST_DEVICE __host__ __device__
#else
#define CUPRIM_HOST_DEVICE
#endif

// The inline namespace of everything that launches a kernel, or knows the size of its blocks. It is
// named for the compiler, the target chips and any option that changes that size, so that the
// linker never swaps one build's kernels for another's.
#if defined(__CUDACC__) && defined(__CUDA_ARCH_LIST__)
#define CUPRIM_DETAIL_PASTE(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  cuda_##a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p
#define CUPRIM_DETAIL_NAME(...) CUPRIM_DETAIL_PASTE(__VA_ARGS__, , , , , , , , , , , , , , , , )
#if CUPRIM_DETAIL_UNBOUNDED_CALLS
#define CUPRIM_DETAIL_COMPILER CUPRIM_DETAIL_NAME(debug_, __CUDA_ARCH_LIST__) CUPRIM_DETAIL_LOCAL
#else
#define CUPRIM_DETAIL_COMPILER CUPRIM_DETAIL_NAME(__CUDA_ARCH_LIST__) CUPRIM_DETAIL_LOCAL
#endif
#elif defined(__CUDACC__)
#define CUPRIM_DETAIL_COMPILER cuda_compiler CUPRIM_DETAIL_LOCAL
#else
#define CUPRIM_DETAIL_COMPILER host_compiler CUPRIM_DETAIL_LOCAL
#endif

namespace cuprim::detail {

/// For a static_assert that fires only when its template is instantiated.
template <class...>
inline constexpr bool always_false = false;

template <class T>
struct type_is {
  using type = T;
};

/// A parameter of this type takes no part in template argument deduction.
template <class T>
using non_deduced = typename type_is<T>::type;

/// Converts the second argument of the helpers below, which work in the type of their first.
template <class T, class U>
CUPRIM_HOST_DEVICE constexpr T widen(U value) {
  static_assert(sizeof(U) <= sizeof(T), "this would drop bits: put the wider argument first");
  return static_cast<T>(value);
}

/// For a count or a position that is not negative.
CUPRIM_HOST_DEVICE constexpr unsigned as_unsigned(int x) { return static_cast<unsigned>(x); }

// std::min and std::max cannot be called in kernels without a compiler flag.
template <class T, class U>
CUPRIM_HOST_DEVICE constexpr T lesser(T a, U b) {
  const T other = detail::widen<T>(b);
  return other < a ? other : a;
}

template <class T, class U>
CUPRIM_HOST_DEVICE constexpr T greater(T a, U b) {
  const T other = detail::widen<T>(b);
  return a < other ? other : a;
}

template <class T, class... Others>
CUPRIM_HOST_DEVICE constexpr T greatest(T first, Others... others) {
  ((first = detail::greater(first, others)), ...);
  return first;
}

template <class T, class U>
CUPRIM_HOST_DEVICE constexpr T ceil_div(T a, U b) {
  const T divisor = detail::widen<T>(b);
  return a / divisor + (a % divisor != 0 ? 1 : 0);
}

template <class T, class U>
CUPRIM_HOST_DEVICE constexpr T round_up(T a, U multiple) {
  return detail::ceil_div(a, multiple) * detail::widen<T>(multiple);
}

}  // namespace cuprim::detail
