// Moves several consecutive elements with one instruction. Memory runs at full speed only when each
// thread asks for about 16 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/bits/bit_cast.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

/// `streaming` marks data as read once, so that it does not push an output out of the L2 cache.
enum class reading { cached, streaming };

/// Whether the array goes on for 3 bytes on either side of a pack, as `layout_for` arranges.
enum class margins { present, absent };

template <class T>
inline constexpr bool is_packable =
    is_plain_data<T> && sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

template <class Items>
inline constexpr bool is_packable_pointer =
    std::is_pointer_v<Items> && is_packable<std::remove_cv_t<std::remove_pointer_t<Items>>>;

/// The size of what `Items` reads from memory, as far as can be seen.
template <class Items>
inline constexpr std::size_t item_bytes = 0;
template <class T>
inline constexpr std::size_t item_bytes<T*> = sizeof(T);

/// Splits [0, count) into a head, whole packs and a tail. The head and tail, together the edge,
/// are a few elements that are handled one by one.
struct pack_layout {
  std::size_t count;
  std::size_t packs;
  unsigned head;
  unsigned edge;

  /// Element `i` of the edge.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t edge_position(unsigned i) const {
    return i < head ? i : count - edge + i;
  }
};

/// Whether the 4-byte word that holds element `i` starts before the array does.
template <class Items>
bool shares_first_word([[maybe_unused]] const Items& items, [[maybe_unused]] std::size_t i) {
  if constexpr (is_packable_pointer<Items>) {
    return reinterpret_cast<std::uintptr_t>(items + i) % 4 > i * sizeof(*items);
  } else {
    return false;
  }
}

/// Packs of `Width` that are aligned in `lead`. The `others` may then be out of step, and
/// `load_pack` reads up to 3 bytes on either side of a pack of those, so the edge leaves it that
/// margin.
template <int Width, class Lead, class... Others>
pack_layout layout_for(std::size_t count, const Lead& lead, const Others&... others) {
  std::size_t head = 0;
  if constexpr (is_packable_pointer<Lead>) {
    head = (Width - reinterpret_cast<std::uintptr_t>(lead) / sizeof(*lead) % Width) % Width;
  }
  if ((detail::shares_first_word(lead, head) || ... || detail::shares_first_word(others, head))) {
    head += round_up(std::size_t{3}, std::size_t{Width});
  }
  head = lesser(head, count);
  const std::size_t packs = (count - lesser(head + 3, count)) / Width;
  return {count, packs, static_cast<unsigned>(head), static_cast<unsigned>(count - packs * Width)};
}

#ifdef __CUDACC__
template <std::size_t Bytes>
using memory_word =
    std::conditional_t<(Bytes >= 16), uint4,
                       std::conditional_t<Bytes == 8, unsigned long long, unsigned_of_size<Bytes>>>;

template <class Word, int Count, reading Reading>
__device__ array<Word, Count> load_words(const void* p) {
  array<Word, Count> words;
  CUPRIM_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Word* const word = static_cast<const Word*>(p) + i;
    words[i] = Reading == reading::streaming ? __ldcs(word) : *word;
  }
  return words;
}

/// Narrow elements stay packed in their words until they are used.
template <class T, int Width>
struct loaded_pack {
  using word = unsigned_of_size<(sizeof(T) >= 4 ? sizeof(T) : lesser(Width * sizeof(T), 4))>;
  static constexpr int per_word = sizeof(word) / sizeof(T);

  array<word, Width / per_word> words;

  __device__ T operator[](int i) const {
    return detail::from_bits<T>(words[i / per_word] >> (as_unsigned(i % per_word) * 8 * sizeof(T)));
  }
};

/// Elements of a range that is not an array, fetched when they are used.
template <class Items>
struct deferred_pack {
  const Items& items;
  std::size_t first;

  __device__ decltype(auto) operator[](int i) const {
    return items[detail::subscript<Items>(first + as_unsigned(i))];
  }
};

/// `Width` elements that are aligned to their size together, or to 16 bytes.
template <int Width, reading Reading, class T>
__device__ loaded_pack<T, Width> load_aligned_pack(const T* p) {
  using pack = loaded_pack<T, Width>;
  using wide = memory_word<sizeof(pack)>;
  return cuprim::bit_cast<pack>(detail::load_words<wide, sizeof(pack) / sizeof(wide), Reading>(p));
}

/// Elements `first` to `first + Width` of `items`, at any alignment.
template <int Width, reading Reading, margins Margins = margins::present, class Items>
__device__ auto load_pack(const Items& items, std::size_t first) {
  if constexpr (is_packable_pointer<Items>) {
    using value = std::remove_cv_t<std::remove_pointer_t<Items>>;
    using pack = loaded_pack<value, Width>;
    using wide = memory_word<sizeof(pack)>;
    const value* const p = items + first;
    const auto address = reinterpret_cast<std::uintptr_t>(p);
    if (address % sizeof(wide) == 0) return detail::load_aligned_pack<Width, Reading>(p);
    if constexpr (alignof(value) >= 4 || sizeof(pack) < 4 || Margins == margins::absent) {
      using narrow = memory_word<alignof(value)>;
      return cuprim::bit_cast<pack>(
          detail::load_words<narrow, sizeof(pack) / sizeof(narrow), reading::cached>(p));
    } else {
      // Whole words around the pack, shifted into place.
      constexpr int count = sizeof(pack) / 4;
      const unsigned offset = address % 4;
      const auto* const around =
          reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(p) - offset);
      auto words = detail::load_words<unsigned, count, reading::cached>(around);
      const unsigned last = offset != 0 ? around[count] : 0;
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < count; ++i) {
        words[i] = __funnelshift_r(words[i], i + 1 < count ? words[i + 1] : last, 8 * offset);
      }
      return cuprim::bit_cast<pack>(words);
    }
  } else {
    return deferred_pack<Items>{items, first};
  }
}

/// Calls `visit(fetch(i), i)` for every `step`th i from `first` to `end`, with three fetches in
/// flight. `fetch` must be safe beyond `end`.
template <class Count, class Fetch, class Visit>
__device__ void read_ahead(Count first, Count step, Count end, Fetch fetch, Visit visit) {
  decltype(fetch(first)) ahead[] = {fetch(first), fetch(first + step), fetch(first + 2 * step)};
  for (Count i = first; i < end;) {
    CUPRIM_DETAIL_UNROLL
    for (auto& next : ahead) {
      if (i < end) visit(next, i);
      next = fetch(i + 3 * step);
      i += step;
    }
  }
}

template <class T, int Width>
__device__ void store_pack(T* p, const array<T, Width>& pack) {
  // The head aligns the output, unless its type is less aligned than it is large.
  if constexpr (is_packable<T> && alignof(T) == sizeof(T) && sizeof(pack) <= 16) {
    using wide = memory_word<sizeof(pack)>;
    *reinterpret_cast<wide*>(p) = cuprim::bit_cast<wide>(pack);
  } else {
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Width; ++i) p[i] = pack[i];
  }
}

#endif

}  // namespace cuprim::detail
