#pragma once

#include <cstddef>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/span.hpp>

#ifdef __CUDACC__
namespace cuprim {
namespace detail {

template <class Accumulator, std::size_t Bytes>
class basic_block_combiner {
  static constexpr slot_sizes sizes = Accumulator::shared_slots::sizes;
  static_assert(Bytes >= sizes.min_table_bytes(), "cuprim: too few bytes for a block_combiner");

 public:
  /// Declare one `__shared__` for each combiner.
  struct storage {
    alignas(16) unsigned char bytes[Bytes];
  };

  basic_block_combiner(const basic_block_combiner&) = delete;
  basic_block_combiner& operator=(const basic_block_combiner&) = delete;

  /// Combines `value` into bin `index`, by the next `flush` at the latest. Any thread may call it,
  /// from any branch. Returns false, and does nothing, if `index` is outside the output.
  template <class Index, class Value>
  __device__ bool update(Index index, const Value& value) {
    const bool valid = detail::is_below(index, bins_);
    const bool has_key = valid && detail::is_below(index, no_key);
    if (valid && !has_key) {
      combiner_.to().commit(static_cast<std::size_t>(index), Accumulator::lift(value));
    }
    combiner_.update({has_key ? static_cast<unsigned>(index) : no_key, Accumulator::lift(value)});
    return valid;
  }

  /// Applies all updates so far to the output, atomically, and leaves the combiner ready for more.
  /// Every thread of the block must call it. Updates that are never flushed may be lost.
  __device__ void flush() {
    combiner_.flush();
    __syncthreads();
    combiner_.open(0);
  }

 protected:
  __device__ basic_block_combiner(storage& shared, const destination<Accumulator>& to)
      : combiner_(shared.bytes,
                  detail::shape_for({sizes.bytes, sizes.spill_bytes, sizes.max_replicas},
                                    to.bins.count, Bytes),
                  to, block_team::current()),
        bins_(to.bins.count) {
    combiner_.open(0);
  }

 private:
  combiner<destination<Accumulator>> combiner_;
  std::size_t bins_;
};

}  // namespace detail

/// The shared-memory front end of `scatter_reduce`, for your own kernels:
///
///     __shared__ cuprim::block_combiner<float>::storage storage;
///     cuprim::block_combiner<float> sums(storage, out);
///     for (...) sums.update(index, value);
///     sums.flush();
///
/// Setting up and flushing cost about `Bytes / 4` updates, so launch a few blocks a multiprocessor
/// and loop. `Op` is a reduction from `cuprim::op`, or your own with an `identity()`.
template <class T, class Op = op::add, std::size_t Bytes = 24576>
class block_combiner : public detail::basic_block_combiner<detail::accumulator_for<T, Op>, Bytes> {
  using base = detail::basic_block_combiner<detail::accumulator_for<T, Op>, Bytes>;

 public:
  /// Every thread of the block must construct it, with the same arguments.
  __device__ block_combiner(typename base::storage& shared, device_span<T> out, Op op = {})
      : base(shared, {detail::accumulator_for<T, Op>(op), {out.data(), out.size()}}) {}
};

}  // namespace cuprim
#endif
