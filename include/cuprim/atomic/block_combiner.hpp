#pragma once

#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/accumulator/row.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/span.hpp>

#ifdef __CUDACC__
namespace cuprim {
namespace detail {

/// Shared memory for a table.
struct table_memory {
  void* start;  // aligned to 16 bytes
  unsigned bytes;

  __device__ static table_memory within(void* memory, std::size_t bytes) {
    const std::size_t skipped = lesser(bytes, (16 - __cvta_generic_to_shared(memory) % 16) % 16);
    return {static_cast<char*>(memory) + skipped, static_cast<unsigned>(bytes - skipped)};
  }
};

/// What every `block_combiner` has but `update`. `Table` is a `keyed_table` or a `combiner`.
template <class Table, std::size_t Bytes>
class basic_block_combiner {
  static constexpr slot_sizes sizes = Table::slots_type::sizes;

 public:
  /// The least shared memory that holds a table.
  static constexpr std::size_t min_bytes = sizes.min_table_bytes();

  /// Declare one `__shared__` for each combiner.
  struct storage {
    static_assert(Bytes >= min_bytes, "cuprim: too few bytes for a block_combiner");
    alignas(16) unsigned char bytes[Bytes];
  };

  basic_block_combiner(const basic_block_combiner&) = delete;
  basic_block_combiner& operator=(const basic_block_combiner&) = delete;

  /// Applies all updates so far to the output, atomically, and leaves the combiner ready for more.
  /// Every thread of the block must call it after its last update.
  __device__ void flush() {
    if (has_table_) table_.flush();
    __syncthreads();
    if (has_table_) table_.open(0);
  }

 protected:
  __device__ basic_block_combiner(table_memory memory, const typename Table::destination_type& to,
                                  std::size_t bins)
      : has_table_(memory.bytes >= min_bytes),
        table_(memory.start,
               detail::shape_for({sizes.bytes, sizes.spill_bytes, sizes.max_replicas}, bins,
                                 has_table_ ? memory.bytes : min_bytes),
               to, block_team::current()),
        bins_(bins) {
    if (has_table_) table_.open(0);
  }

  [[nodiscard]] __device__ std::size_t bins() const { return bins_; }
  /// If not, only its destination may be used.
  [[nodiscard]] __device__ bool has_table() const { return has_table_; }
  __device__ Table& table() { return table_; }

 private:
  bool has_table_;
  Table table_;
  std::size_t bins_;
};

/// Where a `block_combiner` of `T`s, or of rows of them, sends its updates.
template <class T, class Op, bool = passes<check_reduction<Op, std::remove_extent_t<T>>>>
struct combined_output {
  using type = destination<accumulator_for<T, Op>>;

  __device__ static type of(device_span<T> out, Op op) {
    return {accumulator_for<T, Op>(op), {out.data(), out.size()}};
  }
};

template <class T, std::size_t Width, class Op>
struct combined_output<T[Width], Op, true> {
  using type = destination<row_accumulator<accumulator_for<T, Op>, Width>, dense_rows<T, Width>>;

  __device__ static type of(device_span<T> out, Op op) {
    return {{{}, accumulator_for<T, Op>(op)}, {out.data(), out.size() / Width}};
  }
};

/// Stands in once a misuse has been reported.
template <class T, class Op>
struct combined_output<T, Op, false> {
  using type = destination<accumulator_for<int, op::add>>;

  __device__ static type of(device_span<std::remove_extent_t<T>> /*out*/, Op /*op*/) {
    return combined_output<int, op::add>::of({}, {});
  }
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
///
/// If `T` is an array `U[N]`, `out` has N elements for each bin, and `update` takes N values.
template <class T, class Op = op::add, std::size_t Bytes = 24576>
class block_combiner : public detail::basic_block_combiner<
                           detail::combiner<typename detail::combined_output<T, Op>::type>, Bytes> {
  using output = detail::combined_output<T, Op>;
  using base = detail::basic_block_combiner<detail::combiner<typename output::type>, Bytes>;
  using cells = device_span<std::remove_extent_t<T>>;

 public:
  /// Every thread of the block must construct it, with the same arguments.
  __device__ block_combiner(typename base::storage& shared, cells out, Op op = {})
      : block_combiner(detail::table_memory{shared.bytes, Bytes}, output::of(out, op)) {}

  /// The same in `bytes` of shared memory at any alignment, such as a kernel's dynamic shared
  /// memory. With fewer than `min_bytes` from a multiple of 16, each update is a plain atomic.
  __device__ block_combiner(void* shared, std::size_t bytes, cells out, Op op = {})
      : block_combiner(detail::table_memory::within(shared, bytes), output::of(out, op)) {}

  /// Combines `value` into bin `index`, by the next `flush` at the latest. Any thread may call it,
  /// from any branch. Returns false, and does nothing, if `index` is outside the output.
  template <class Index, class Value>
  __device__ bool update(Index index, const Value& value) {
    auto& table = this->table();
    const bool valid = detail::is_below(index, this->bins());
    const bool has_key = valid && this->has_table() && detail::is_below(index, detail::no_key);
    const auto lifted = table.to().accumulator.lift(value);
    if (valid && !has_key) table.to().commit(static_cast<std::size_t>(index), lifted);
    if (this->has_table())
      table.update({has_key ? static_cast<unsigned>(index) : detail::no_key, lifted});
    return valid;
  }

 private:
  __device__ block_combiner(detail::table_memory memory, const typename output::type& to)
      : base(memory, to, to.bins.count) {}
};

}  // namespace cuprim
#endif
