// A `block_combiner` in front of exact or fixed sums.
#pragma once

#include <cuprim/atomic/block_combiner.hpp>
#include <cuprim/atomic/detail/sums/view.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// The output of adding.hpp that adds to a table what it has slots for, and the rest to the sums.
template <class Sums>
struct table_output {
  keyed_table<destination<Sums>>& table;
  bool has_slots;

  template <class Addend, int Count>
  __device__ void operator()(array<addition<Addend>, Count> all) const {
    bool is_left = false;
    CUPRIM_DETAIL_UNROLL
    for (auto& [bin, addend] : all.items) {
      if (is_nothing(addend)) continue;
      const unsigned slot =
          has_slots && bin < no_key ? table.find(static_cast<unsigned>(bin)) : no_key;
      if (slot != no_key) Sums::store(table.cells(), slot, addend);
      is_left = is_left || !is_nothing(addend);
    }
    if (is_left) sums_output<Sums>{table.to()}(all);
  }

 private:
  template <class Addend>
  __device__ static bool is_nothing(const Addend& addend) {
    if constexpr (is_number<Addend>) {
      return detail::to_bits(addend) == 0;
    } else {
      return addend.amount == 0;
    }
  }
};

template <class View, class Sums, std::size_t Bytes>
class sums_combiner : public basic_block_combiner<keyed_table<destination<Sums>>, Bytes> {
  using base = basic_block_combiner<keyed_table<destination<Sums>>, Bytes>;

 public:
  __device__ sums_combiner(typename base::storage& shared, const View& sums)
      : sums_combiner(table_memory{shared.bytes, Bytes}, sums) {}
  __device__ sums_combiner(void* shared, std::size_t bytes, const View& sums)
      : sums_combiner(table_memory::within(shared, bytes), sums) {}

  /// As `sums.add(index, term)`, by the next `flush` at the latest. Any thread may call it, from
  /// any branch.
  template <class Index, class Term = typename Sums::term>
  __device__ bool update([[maybe_unused]] Index index, [[maybe_unused]] const Term& term) {
    using terms = term_row<typename Sums::term, Term>;
    if constexpr (passes<terms::checked>) {
      const bool valid = detail::is_below(index, this->bins() / terms::width);
      add(valid ? static_cast<std::size_t>(index) * terms::width : no_bin,
          valid ? terms::of(term) : decltype(terms::of(term)){});
      return valid;
    } else {
      return false;
    }
  }

 private:
  __device__ sums_combiner(table_memory memory, const View& sums)
      : base(memory, view_internals::destination_of(sums.subspan(0)), sums.size()) {}

  template <class Row>
  __device__ void add(std::size_t first, Row row) {
    const Sums& sums = this->table().to().accumulator;
    const table_output<Sums> output{this->table(), this->has_table()};
    const unsigned lanes = __activemask();
    // Lanes of one bin take turns at its slot, unless it has replicas enough.
    const bool may_collide = !this->has_table() || this->table().shape().replicas < 8;
    if (may_collide &&
        4 * count_bits(repeats_among(static_cast<unsigned>(first), lanes)) >= count_bits(lanes)) {
      const butterfly groups(lanes, __match_any_sync(lanes, builtin_word<std::size_t>{first}));
      detail::add_groups(groups, sums, output, first, row);
    }
    if (detail::has_terms(row)) detail::add_row(sums, output, first, row);
    if (lanes == full_warp) __syncwarp();  // see `combiner::update`
  }
};

}  // namespace cuprim::detail
#endif
