#pragma once

#include <cuprim/core/config.hpp>
#include <cuprim/core/detail/number.hpp>

namespace cuprim {
namespace detail {

/// Room for a `T` that is filled in by copying bytes, so `T` needs no default constructor.
template <class T>
union uninitialized {
  CUPRIM_HOST_DEVICE uninitialized() {}  // NOLINT(modernize-use-equals-default)
  T value;
};

}  // namespace detail

/// The `To` that has the same bits as `from`.
CUPRIM_DETAIL_CALLS_USER
template <class To, class From>
CUPRIM_HOST_DEVICE To bit_cast(const From& from) {
  using detail::misuse;
  detail::uninitialized<To> to;
  if constexpr (detail::passes<detail::unless(sizeof(To) == sizeof(From), misuse::bit_cast_size),
                               detail::unless(
                                   detail::is_plain_data<To> && detail::is_plain_data<From>,
                                   misuse::not_plain_data)>) {
    ::memcpy(static_cast<void*>(&to.value), static_cast<const void*>(&from), sizeof(To));
  }
  return to.value;
}

namespace detail {

// Calls are qualified, because argument-dependent lookup would also find std::bit_cast.
template <class T>
CUPRIM_HOST_DEVICE bits_of<T> to_bits(const T& value) {
  return cuprim::bit_cast<bits_of<T>>(value);
}

/// The `T` in the low bits of `word`.
template <class T, class Word>
CUPRIM_HOST_DEVICE T from_bits(Word word) {
  return cuprim::bit_cast<T>(static_cast<bits_of<T>>(word));
}

template <class T>
CUPRIM_HOST_DEVICE components_of<T> split(const T& vector) {
  return cuprim::bit_cast<components_of<T>>(vector);
}

/// The top bit of a `T`.
template <class T>
inline constexpr auto sign_bit = static_cast<bits_of<T>>(bits_of<T>{1} << (8 * sizeof(T) - 1));

}  // namespace detail
}  // namespace cuprim
