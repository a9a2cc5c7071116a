// What kind of number a type is, and conversions between the kinds.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <vector_types.h>

#include <cuprim/core/detail/compiler/integers.hpp>
#include <cuprim/core/detail/misuse.hpp>

namespace cuprim::detail {

template <class T, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<T, Candidates> || ...);

// The standard traits leave out 128-bit integers unless GNU extensions are on.
template <class T>
inline constexpr bool is_integer =
    (std::is_integral_v<T> && !std::is_same_v<T, bool>) || is_one_of<T, int128, uint128>;
template <class T>
inline constexpr bool is_signed_integer =
    is_integer<T> && (std::is_signed_v<T> || std::is_same_v<T, int128>);
template <class T>
inline constexpr bool is_half = is_one_of<T, __half, __nv_bfloat16>;
template <class T>
inline constexpr bool is_half_pair = is_one_of<T, __half2, __nv_bfloat162>;
template <class T>
inline constexpr bool is_float = is_half<T> || is_one_of<T, float, double>;
template <class T>
inline constexpr bool is_number = is_integer<T> || is_float<T>;

/// CUDA's half pairs have hand-written copy constructors that only copy the bits.
template <class T>
inline constexpr bool is_plain_data =
    std::is_trivially_copyable_v<T> || is_half_pair<std::remove_cv_t<T>>;

/// The complex types of std, cuda::std and Thrust, without including any of them.
template <class T, class = void>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool
    is_complex<T, std::void_t<typename T::value_type, decltype(std::declval<const T&>().imag())>> =
        sizeof(T) == 2 * sizeof(typename T::value_type);

template <class T>
CUPRIM_HOST_DEVICE auto find_component() {
  if constexpr (is_complex<T>) {
    return type_is<typename T::value_type>{};
  } else if constexpr (is_one_of<T, float2, float4>) {
    return type_is<float>{};
  } else if constexpr (std::is_same_v<T, double2>) {
    return type_is<double>{};
  } else if constexpr (is_half_pair<T>) {
    return type_is<decltype(T::x)>{};
  } else {
    return type_is<T>{};
  }
}

/// The element of a vector or complex type; any other type is its own.
template <class T>
using component_of = typename decltype(detail::find_component<T>())::type;
template <class T>
inline constexpr bool is_vector = !std::is_same_v<T, component_of<T>>;
template <class T>
inline constexpr int component_count = static_cast<int>(sizeof(T) / sizeof(component_of<T>));

/// CUDA has several of these, and deprecates or lacks some of their names.
template <class T, class = void>
inline constexpr bool is_double4 = false;
template <class T>
inline constexpr bool is_double4<T, std::void_t<decltype(T::x), decltype(T::w)>> =
    std::is_same_v<decltype(T::x), double> && std::is_same_v<decltype(T::w), double> &&
    sizeof(T) == 4 * sizeof(double);

/// As `component_of`, and also for the vectors that have no atomic operations.
template <class T>
using scalar_of = std::conditional_t<
    std::is_same_v<T, float3>, float,
    std::conditional_t<std::is_same_v<T, double3> || is_double4<T>, double, component_of<T>>>;

template <class T>
inline constexpr std::size_t scalars_in = sizeof(T) / sizeof(scalar_of<T>);

/// An array that can be passed and returned.
template <class T, int Count>
struct array {
  T items[as_unsigned(Count)];

  template <class Position>
  CUPRIM_HOST_DEVICE constexpr T& operator[](Position i) {
    return items[i];
  }
  template <class Position>
  CUPRIM_HOST_DEVICE constexpr const T& operator[](Position i) const {
    return items[i];
  }
};

template <class T>
using components_of = array<component_of<T>, component_count<T>>;

template <std::size_t Bytes>
using unsigned_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t,
                                          std::conditional_t<Bytes == 8, std::uint64_t, uint128>>>>;

/// The unsigned integer as wide as `T`.
template <class T>
using bits_of = unsigned_of_size<sizeof(T)>;

/// Between float and double. In a kernel, a cast would flush subnormals under --use_fast_math.
template <class To, class From>
CUPRIM_HOST_DEVICE To resized(From from) {
  auto to = static_cast<To>(from);
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(To) == 8) {
    asm("cvt.f64.f32 %0, %1;" : "=d"(to) : "f"(from));
  } else {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(to) : "d"(from));
  }
#endif
  return to;
}

/// static_cast, but for halves too: builds such as PyTorch's turn their conversions off.
CUPRIM_DETAIL_CALLS_USER
template <class To, class From>
CUPRIM_HOST_DEVICE To convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (is_one_of<To, float, double> && is_one_of<From, float, double>) {
    return detail::resized<To>(from);
  } else if constexpr (std::is_same_v<From, __half>) {
    return detail::convert<To>(__half2float(from));
  } else if constexpr (std::is_same_v<From, __nv_bfloat16>) {
    return detail::convert<To>(__bfloat162float(from));
  } else if constexpr (std::is_same_v<To, __half> && std::is_same_v<From, float>) {
    return __float2half_rn(from);
  } else if constexpr (std::is_same_v<To, __nv_bfloat16> && std::is_same_v<From, float>) {
    return __float2bfloat16_rn(from);
  } else if constexpr (std::is_same_v<To, __half>) {
    return __double2half(static_cast<double>(from));
  } else if constexpr (std::is_same_v<To, __nv_bfloat16>) {
    return __double2bfloat16(static_cast<double>(from));
  } else if constexpr (is_half_pair<From> && std::is_same_v<To, float2>) {
    return {detail::convert<float>(from.x), detail::convert<float>(from.y)};
  } else if constexpr (is_half_pair<To> && std::is_same_v<From, float2>) {
    return {detail::convert<component_of<To>>(from.x), detail::convert<component_of<To>>(from.y)};
  } else {
    return static_cast<To>(from);
  }
}

template <class To, class From, class = void>
inline constexpr bool can_cast = false;
template <class To, class From>
inline constexpr bool
    can_cast<To, From, decltype(static_cast<void>(static_cast<To>(std::declval<const From&>())))> =
        true;

/// Whether `convert` compiles, as far as can be seen.
template <class To, class From>
inline constexpr bool can_convert = std::is_same_v<To, From> || !CUPRIM_DETAIL_SEES_BOTH_SIDES ||
                                    can_cast<std::conditional_t<is_half<To>, double, To>,
                                             std::conditional_t<is_half<From>, float, From>> ||
                                    (is_half_pair<From> && std::is_same_v<To, float2>) ||
                                    (is_half_pair<To> && std::is_same_v<From, float2>);

template <class Integer>
CUPRIM_HOST_DEVICE constexpr bool is_negative([[maybe_unused]] Integer x) {
  if constexpr (is_signed_integer<Integer>) {
    return x < 0;
  } else {
    return false;
  }
}

/// `from` as an integer: rounded toward zero, and stopped at the limits of `To`. NaN gives 0.
template <class To, class From>
CUPRIM_HOST_DEVICE To saturated(From from) {
  constexpr auto all_ones = static_cast<bits_of<To>>(~bits_of<To>{0});
  constexpr auto most = static_cast<To>(all_ones >> (is_signed_integer<To> ? 1 : 0));
  constexpr auto least = static_cast<To>(~most);
  if constexpr (is_float<From>) {
    constexpr double half_range = static_cast<double>((most >> 1) + 1);
    const auto x = detail::convert<double>(from);
    if (x >= 2 * half_range) return most;
    if (x <= (is_signed_integer<To> ? -2 * half_range : 0)) return least;
    return x < 2 * half_range ? static_cast<To>(x) : To{0};
  } else {
    const auto to = static_cast<To>(from);
    if (static_cast<From>(to) == from && detail::is_negative(to) == detail::is_negative(from))
      return to;
    return detail::is_negative(from) ? least : most;
  }
}

}  // namespace cuprim::detail
