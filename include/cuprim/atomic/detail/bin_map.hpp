// A bin map says where a bin's total lives. It is trivially copyable, and offers:
//
//   word            the type that a total is made of
//   may_drop        whether some bins have no total here, so that their updates are dropped
//   map(bin)        the `total_ref` of a valid bin; safe from any thread
#pragma once

#include <cuprim/core/config.hpp>

namespace cuprim::detail {

/// The words of one bin's total. They lie a stride apart, beside the same words of other bins, so
/// that words which the data never reaches stay out of the cache.
template <class Word>
struct total_ref {
  Word* first;  // null for a bin that is dropped
  std::size_t stride;

  CUPRIM_HOST_DEVICE Word& operator[](int k) const { return first[as_unsigned(k) * stride]; }
};

template <class Map, class = void>
inline constexpr bool is_bin_map = false;
template <class Map>
inline constexpr bool is_bin_map<
    Map, std::void_t<decltype(Map::may_drop), std::invoke_result_t<const Map&, std::size_t>>> =
    std::is_trivially_copyable_v<Map> &&
    std::is_same_v<std::invoke_result_t<const Map&, std::size_t>, total_ref<typename Map::word>>;

/// Each of `count` bins has its total at its own position in an array.
template <class Word>
struct dense_bins {
  using word = Word;
  static constexpr bool may_drop = false;

  Word* words;
  std::size_t count;

  CUPRIM_HOST_DEVICE total_ref<Word> operator()(std::size_t bin) const {
    return {words + bin, count};
  }
};

}  // namespace cuprim::detail
