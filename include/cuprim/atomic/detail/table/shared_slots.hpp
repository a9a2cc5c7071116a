// The slots of a table in shared memory, each of which holds a partial result. Every kind offers:
//
//   sizes               its `slot_sizes`
//   clear(team)         sets every slot to the identity
//   add(slot, value)    safe from any thread; if false, `value` holds what could not be added
//   settle(team)        once all adds are done; the values can be read after the next barrier
//   read(slot)
#pragma once

#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// For the 32-bit integer operations that shared memory has instructions for.
template <class T, class Op>
class native_slots {
 public:
  static constexpr slot_sizes sizes{sizeof(T), 0, warp_lanes};

  __device__ native_slots(void* storage, table_shape shape, Op /*op*/)
      : cells_(static_cast<T*>(storage)), count_(shape.slot_count()) {}

  __device__ void clear(block_team team) { team.fill(cells_, count_, Op::template identity<T>()); }
  __device__ bool add(unsigned slot, T value) {
    detail::modify<scope_tag<reach::block>>(cells_ + slot, value, Op{});
    return true;
  }
  __device__ void settle(block_team /*team*/) {}
  [[nodiscard]] __device__ T read(unsigned slot) const { return cells_[slot]; }

 private:
  T* cells_;
  unsigned count_;
};

/// Sums of 64- and 128-bit integers as native 32-bit adds, with the carries passed on by whichever
/// thread causes them. The high words are often zero, and then skipped.
template <class T, class Op>
class carried_slots {
  static constexpr unsigned digits = sizeof(T) / sizeof(std::uint32_t);

 public:
  static constexpr slot_sizes sizes{sizeof(T), 0, warp_lanes};

  __device__ carried_slots(void* storage, table_shape shape, Op /*op*/)
      : words_(static_cast<std::uint32_t*>(storage)), count_(shape.slot_count()) {}

  __device__ void clear(block_team team) { team.fill(words_, digits * count_, 0U); }
  __device__ bool add(unsigned slot, T value) {
    bits_of<T> rest = detail::to_bits(value);
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 0; i < digits; ++i) {
      const auto digit = static_cast<std::uint32_t>(rest);
      rest >>= 32U;
      if (i != 0 && digit == 0) continue;
      if (shared_memory::add(words_ + i * count_ + slot, digit) + digit < digit) ++rest;
    }
    return true;
  }
  __device__ void settle(block_team /*team*/) {}
  [[nodiscard]] __device__ T read(unsigned slot) const {
    array<std::uint32_t, digits> parts;
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 0; i < digits; ++i) parts.items[i] = words_[i * count_ + slot];
    return cuprim::bit_cast<T>(parts);
  }

 private:
  std::uint32_t* words_;
  unsigned count_;
};

/// For everything else, float add included: compare and swap.
///
/// A cell can be won only once per round trip, so a hot key would hold up the whole block. An
/// update that loses a race therefore moves to a spill slot, of which each lane has its own column.
/// Losing is what marks a key as hot, so keys that are not pay nothing. An update that finds no
/// spill slot and loses again is refused, rather than left to starve.
template <class T, class Op>
class retried_slots {
  // Vectors are combined in cells of 8 bytes, since wider swaps need sm_90.
  using part = std::conditional_t<
      rule_of<Op>::template per_component<T> && (sizeof(T) > 8),
      std::conditional_t<std::is_same_v<component_of<T>, float>, float2, component_of<T>>, T>;
  using word = typename word_field<part>::word;
  static constexpr int parts = sizeof(T) / sizeof(part);

 public:
  static constexpr slot_sizes sizes{parts * sizeof(word), sizeof(word) + sizeof(unsigned),
                                    4 * warp_lanes};

  __device__ retried_slots(void* storage, table_shape shape, Op op)
      : cells_(static_cast<word*>(storage)),
        slots_(shape.slot_count()),
        spills_(shape.spill_slots),
        op_(op) {}

  __device__ void clear(block_team team) {
    team.fill(cells_, first_spill() + spills_,
              word{detail::to_bits(detail::identity_of<part>(op_))});
    team.fill(spill_owners(), spills_, no_key);
  }

  __device__ bool add(unsigned slot, T& value) {
    if constexpr (parts == 1) {
      return add_part(slot, value);
    } else {
      auto left = cuprim::bit_cast<array<part, parts>>(value);
      bool done = true;
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < parts; ++i) {
        if (add_part(as_unsigned(i) * slots_ + slot, left[i])) {
          left[i] = detail::identity_of<part>(op_);
        } else {
          done = false;
        }
      }
      value = cuprim::bit_cast<T>(left);
      return done;
    }
  }

  __device__ void settle(block_team team) {
    for (unsigned spill = team.rank; spill < spills_; spill += team.size) {
      const unsigned owner = spill_owners()[spill];
      if (owner != no_key) insist(owner, detail::from_bits<part>(cells_[first_spill() + spill]));
    }
    __syncthreads();
  }

  [[nodiscard]] __device__ T read(unsigned slot) const {
    array<bits_of<part>, parts> values;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i)
      values[i] = static_cast<bits_of<part>>(cells_[as_unsigned(i) * slots_ + slot]);
    return cuprim::bit_cast<T>(values);
  }

 private:
  [[nodiscard]] __device__ unsigned first_spill() const { return parts * slots_; }
  [[nodiscard]] __device__ unsigned* spill_owners() const {
    return reinterpret_cast<unsigned*>(cells_ + first_spill() + spills_);
  }

  /// One attempt, which leaves the cell's latest value in `seen`.
  __device__ bool attempt(unsigned cell, word& seen, part value) {
    const word expected = seen;
    const word wanted =
        detail::to_bits(detail::convert<part>(op_(detail::from_bits<part>(expected), value)));
    if (rule_of<Op>::may_skip_write && wanted == expected) return true;
    seen = shared_memory::cas(cells_ + cell, expected, wanted);
    return seen == expected;
  }

  __device__ void insist(unsigned cell, part value) {
    word seen = detail::peek(cells_ + cell);
    while (!attempt(cell, seen, value)) {
    }
  }

  __device__ bool add_part(unsigned cell, part value) {
    word seen = detail::peek(cells_ + cell);
    if (attempt(cell, seen, value)) return true;
    const unsigned spill =
        hash_below(cell, spills_ / warp_lanes, blockIdx.x) * warp_lanes + lane_id();
    const bool claimed = detail::claim(spill_owners() + spill, cell);
    const unsigned second = claimed ? first_spill() + spill : cell;
    seen = detail::peek(cells_ + second);
    if (attempt(second, seen, value)) return true;
    if (claimed) insist(second, value);
    return claimed;
  }

  word* cells_;
  unsigned slots_;
  unsigned spills_;
  Op op_;
};

template <class T, class Op>
using slots_for = std::conditional_t<
    is_integer<T> && sizeof(T) == 4 && is_native_atomic<Op, T, 0>, native_slots<T, Op>,
    std::conditional_t<is_integer<T> && sizeof(T) >= 8 && std::is_same_v<Op, op::add>,
                       carried_slots<T, Op>, retried_slots<T, Op>>>;

}  // namespace cuprim::detail
#endif
