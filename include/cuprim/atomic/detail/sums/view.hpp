// What the views of exact and fixed sums share. Their `Sums` are an accumulator that also offers:
//
//   mark_words, marks                what precedes the totals in memory, if anything does
//   addend(term)                     the form in which a term is added
//   add(bins, additions)             adds several atomically, and only then waits for any
//   round(total, out)                sets a float of any type to a total
//   drain(total, out)                adds a total to one, and clears it
//   merge(total, theirs, subtracts)  for a total that no other thread is updating
//   window                           see adding.hpp
//   store(slots, slot, addend)       adds to a table in shared memory, and leaves what it could not
#pragma once

#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/atomic/detail/sums/adding.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/span.hpp>

namespace cuprim {
namespace detail {

/// The output of adding.hpp that is the sums' own memory.
template <class Sums>
struct sums_output {
  destination<Sums> to;

  template <class Addend, int Count>
  CUPRIM_HOST_DEVICE void operator()(const array<addition<Addend>, Count>& all) const {
    to.accumulator.add(to.bins, all);
  }
};

struct view_internals;

/// `View` inherits from it, and adds no data.
template <class View, class Sums>
class basic_sums_view {
 public:
  using value_type = typename Sums::term;

  /// The memory that so many sums take, which is a multiple of 16 bytes.
  [[nodiscard]] CUPRIM_HOST_DEVICE static constexpr std::size_t bytes(std::size_t bins) {
    if (bins > SIZE_MAX / 16 / Sums::words)
      detail::refuse("a view of sums: the number of bins is negative or impossibly large");
    return bins == 0 ? 0 : detail::round_up(8 * (bins * Sums::words + Sums::mark_words), 16);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return end_ - lesser(first_, end_); }

  /// Adds a term to a bin, atomically. For an array or vector of w terms, term j goes to sum
  /// `bin * w + j`. Returns false, and does nothing, if there is no such bin.
  template <class Index, class Term = value_type>
  CUPRIM_HOST_DEVICE bool add([[maybe_unused]] Index bin, [[maybe_unused]] const Term& term) const {
    using row = term_row<value_type, Term>;
    if constexpr (passes<row::checked>) {
      const bool valid = detail::is_below(bin, size() / row::width);
      const auto terms = row::of(term);
      // One test for both, or the caller's load of the term would wait for that of the bin.
      const bool has_terms = detail::has_terms(terms);
      if (valid && has_terms) {
        detail::add_row(to_.accumulator, sums_output<Sums>{to_},
                        first_ + static_cast<std::size_t>(bin) * row::width, terms);
      }
      return valid;
    } else {
      return false;
    }
  }

  /// For a list in braces.
  template <class Index, std::size_t Width>
  CUPRIM_HOST_DEVICE bool add(Index bin, const value_type (&terms)[Width]) const {
    return add<Index, value_type[Width]>(bin, terms);
  }

  /// The sum of a bin, rounded to nearest even, once its adds are over. It is NaN if there is no
  /// such bin.
  template <class Index>
  [[nodiscard]] CUPRIM_HOST_DEVICE value_type value(Index bin) const {
    value_type sum;
    detail::set_bits(sum, float_format<value_type>::quiet_nan);
    if (detail::is_below(bin, size()))
      to_.accumulator.round(to_.bins(first_ + static_cast<std::size_t>(bin)), sum);
    return sum;
  }

  /// A view of `count` sums from `offset`. If they do not lie inside, the host throws
  /// `argument_error`, and a kernel gets those that do.
  [[nodiscard]] CUPRIM_HOST_DEVICE View subspan(std::size_t offset, std::size_t count) const {
    detail::check_subspan(offset, count, size());
    View part = static_cast<const View&>(*this);
    part.end_ = detail::lesser(count, size() - detail::lesser(offset, size()));
    if (part.end_ != 0) part.to_.bins.words += first_ + offset;
    part.first_ = 0;
    return part;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE View subspan(std::size_t offset) const {
    return subspan(offset, size() - detail::lesser(offset, size()));
  }

  // A view moves as a pointer does. While it points outside its sums, it is empty.

  template <class Offset>
  CUPRIM_HOST_DEVICE View& operator+=([[maybe_unused]] Offset offset) {
    if constexpr (passes<check_offset<Offset>>) first_ += static_cast<std::size_t>(offset);
    return static_cast<View&>(*this);
  }

  template <class Offset>
  CUPRIM_HOST_DEVICE View& operator-=([[maybe_unused]] Offset offset) {
    if constexpr (passes<check_offset<Offset>>) first_ -= static_cast<std::size_t>(offset);
    return static_cast<View&>(*this);
  }

  template <class Offset>
  CUPRIM_HOST_DEVICE friend View operator+(View sums, Offset offset) {
    return sums += offset;
  }

  template <class Offset>
  CUPRIM_HOST_DEVICE friend View operator-(View sums, Offset offset) {
    return sums -= offset;
  }

 private:
  friend View;
  friend struct view_internals;

  template <class Offset>
  static constexpr misuse check_offset =
      detail::unless(is_integer<Offset> || std::is_enum_v<Offset> || std::is_same_v<Offset, bool>,
                     misuse::index_type);

  basic_sums_view() = default;

  CUPRIM_HOST_DEVICE basic_sums_view(void* memory, std::size_t bins, const Sums& sums)
      : to_{sums, {static_cast<std::int64_t*>(memory), bins}}, first_(0), end_(bins) {
    if (bytes(bins) != 0 && memory == nullptr) detail::refuse("a view of sums: the memory is null");
    if (reinterpret_cast<std::uintptr_t>(memory) % 16 != 0)
      detail::refuse("a view of sums: the memory must be aligned to 16 bytes");
    if constexpr (Sums::mark_words != 0) {
      to_.accumulator.marks = static_cast<std::uint64_t*>(memory);
      if (bins != 0) to_.bins.words += Sums::mark_words;
    }
  }

  destination<Sums> to_;  // its count is that of all the sums, which is their stride
  std::size_t first_;     // it wraps below zero
  std::size_t end_;
};

struct view_internals {
  template <class View, class Sums>
  CUPRIM_HOST_DEVICE static const destination<Sums>& destination_of(
      const basic_sums_view<View, Sums>& view) {
    return view.to_;
  }

  /// The bin of that destination at which the view starts.
  template <class View, class Sums>
  CUPRIM_HOST_DEVICE static std::size_t first_of(const basic_sums_view<View, Sums>& view) {
    return view.first_;
  }
};

}  // namespace detail

/// `sums.add(0, term)`, so that `atomic_add(out + i, x)` works whether `out` is a pointer or a
/// view.
template <class View, class Sums, class Term = typename Sums::term, class... Tags>
CUPRIM_HOST_DEVICE void atomic_add(const detail::basic_sums_view<View, Sums>& sums,
                                   const Term& term, Tags...) {
  if constexpr (detail::passes<detail::unless(sizeof...(Tags) == 0,
                                              detail::misuse::view_operation)>)
    sums.add(0, term);
}

}  // namespace cuprim
