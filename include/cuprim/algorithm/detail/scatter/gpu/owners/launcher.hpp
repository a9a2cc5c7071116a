// An exact scatter by blocks that own their bins, from top to bottom. plan/owners.hpp has the idea.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/owners/block.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/runtime/buffer.hpp>
#include <type_traits>

namespace cuprim::detail {

inline namespace CUPRIM_DETAIL_COMPILER {
template <class Wide, class Values, class Out>
class owned_scatter;
}  // namespace CUPRIM_DETAIL_COMPILER

#ifdef __CUDACC__

/// A row that is narrow enough to be moved into a bucket whole.
template <class T>
struct alignas(greater(alignof(T), 4)) short_row
    : array<T, tuning::max_carried_row_bytes / sizeof(T)> {
  static constexpr std::size_t columns = tuning::max_carried_row_bytes / sizeof(T);
};

/// The items of a view whose elements are whole rows. Spare columns repeat the last.
template <class Rows>
struct short_rows {
  using row = short_row<typename Rows::value_type>;

  Rows rows;

  __host__ __device__ row operator[](std::size_t i) const {
    row whole;
    CUPRIM_DETAIL_UNROLL
    for (std::size_t j = 0; j < row::columns; ++j)
      whole.items[j] = rows.at(i, detail::lesser(j, rows.width - 1));
    return whole;
  }
};

/// Rounds the cells of the split buckets. With no `list`, the only bucket is one.
template <class Wide, class Cells>
struct round_split {
  owner_output<Cells> out;
  const share_list* list;
  std::size_t cells_each;
  std::size_t all_cells;

  __device__ void operator()(std::size_t i) const {
    const std::size_t split = i / cells_each;
    const std::size_t offset = i % cells_each;
    if (list != nullptr && split >= list->splits) return;
    const std::size_t cell =
        (list != nullptr ? list->split_buckets[split] : 0) * cells_each + offset;
    std::int64_t* const limbs = out.limbs + split * cells_each * exact_format<Wide>::words;
    if (cell < all_cells)
      exact_accumulator<Wide>{}.finish({limbs + offset, cells_each}, out.cells[cell]);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Blocks take the shares in `list` in turn, or with none, work out their own. It reads either the
/// buckets or the call's own input, and so has nothing to do if the list is for the other.
template <bool InBuckets, class Wide, class Keys, class Values, class Cells>
__global__ void __launch_bounds__(tuning::busy_threads, 1)
    owner_kernel(const __grid_constant__ Keys keys, const __grid_constant__ Values values,
                 const __grid_constant__ owner_output<Cells> out,
                 const __grid_constant__ owner_plan plan, share_list* list,
                 index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  auto& notes = *reinterpret_cast<owner_notes*>(scatter_storage);
  const bool has_list = InBuckets || list != nullptr;
  if (has_list && (list->is_unsorted != 0) != InBuckets) return;
  detail::note_strategy(plan, InBuckets ? strategy::buckets : strategy::owners);

  for (unsigned number = blockIdx.x; !has_list || number < list->count;) {
    const unsigned begin = number / plan.strips * plan.split_items;
    const owner_share share =
        has_list ? list->shares()[number]
        : plan.most_split == 0
            ? owner_share{0, plan.count, number / plan.strips, no_key}
            : owner_share{begin, lesser(begin + plan.split_items, plan.count), 0, 0};
    owner_block<Wide, Keys, Values, Cells> block(notes, keys, values, out, plan, share,
                                                 InBuckets ? 0 : share.bucket * plan.bucket_bins);
    const auto highest = block.run(has_list && !InBuckets);
    if (!has_list) {
      const bool met_invalid =
          share.bucket == 0 && highest >= detail::reachable<typename Keys::value_type>(plan.bins);
      return detail::report_invalid_among(reporter, keys, {share.begin, share.end}, plan.bins,
                                          met_invalid);
    }
    if (threadIdx.x == 0) notes.next_share = gridDim.x + ::atomicAdd(&list->taken, 1U);
    __syncthreads();
    number = notes.next_share;
    __syncthreads();
  }
}

/// Owns the memory for adding `values` to `out`.
template <class Wide, class Values, class Out>
class owned_scatter {
  using value = typename Values::value_type;
  template <class T>
  using stored = view<T, const T*, space::device>;
  static constexpr std::size_t words = exact_format<Wide>::words;

 public:
  owned_scatter(const gpu& executor, const owner_plan& plan, const Values& values, const Out& out)
      : plan_(plan),
        values_(values),
        out_(out),
        limbs_(executor, plan.most_split * cells_each() * words),
        list_(executor,
              plan.sorts ? sizeof(share_list) + plan.most_shares() * sizeof(owner_share) : 0),
        keys_(executor, plan.sorts ? plan.count + plan.buckets * bucket_alignment : 0),
        carried_(executor, keys_.size() * carried_bytes()) {
    plan_.strategies_run = gpu_internals::planning(executor).strategies_run;
  }

  template <class Indices>
  void run(const gpu& executor, const Indices& indices, const index_reporter& reporter) {
    const device_guard guard(executor.device());
    if (plan_.sorts) {
      add_unsorted(executor, indices, reporter);
    } else if (!limbs_.empty()) {
      CUPRIM_CHECK(::cudaMemsetAsync(limbs_.data(), 0, limbs_.size() * sizeof(std::int64_t),
                                     executor.stream()));
    }
    add<false>(executor, indices, values_, reporter);
    if (limbs_.empty()) return;
    detail::run_for_each(
        executor, plan_.most_split * cells_each(),
        round_split<Wide, cells_in<Out>>{output(), list(), cells_each(), detail::cell_count(out_)});
  }

 private:
  [[nodiscard]] bool carries_rows() const {
    return short_row<value>::columns > 1 && detail::width_of(out_) <= short_row<value>::columns;
  }

  [[nodiscard]] std::size_t carried_bytes() const {
    if (!is_rows<Values>) return sizeof(value);
    return carries_rows() ? sizeof(short_row<value>) : sizeof(std::uint32_t);
  }

  /// Null, unless the plan sorts.
  [[nodiscard]] share_list* list() { return reinterpret_cast<share_list*>(list_.data()); }

  [[nodiscard]] std::size_t cells_each() const {
    return plan_.bucket_bins * detail::width_of(out_);
  }

  [[nodiscard]] owner_output<cells_in<Out>> output() {
    return {detail::cells_of(out_), limbs_.data(), static_cast<unsigned>(detail::width_of(out_))};
  }

  template <bool InBuckets, class Keys, class Terms>
  void add(const gpu& executor, const Keys& keys, const Terms& terms,
           const index_reporter& reporter) {
    detail::launch_own(executor,
                       {plan_.blocks, tuning::busy_threads,
                        sizeof(owner_notes) + plan_.table_words * sizeof(unsigned)},
                       owner_kernel<InBuckets, Wide, Keys, Terms, cells_in<Out>>, keys, terms,
                       output(), plan_, list(), reporter);
  }

  /// Lists the shares, and does all the rest too unless the indices are sorted.
  template <class Indices>
  void add_unsorted(const gpu& executor, const Indices& indices, const index_reporter& reporter) {
    const auto through_buckets = [&](auto* carried, const auto& moved, const auto& terms) {
      fill_buckets(executor, indices, moved, carried, reporter);
      add<true>(executor, stored<bucket_key>{keys_.data(), keys_.size()}, terms, {});
    };
    auto* const values = reinterpret_cast<value*>(carried_.data());
    if constexpr (is_rows<Values>) {
      using row = short_row<value>;
      if constexpr (row::columns > 1 && Values::fixed_width <= row::columns) {
        if (carries_rows()) {
          return through_buckets(
              reinterpret_cast<row*>(values),
              view<row, short_rows<Values>, space::device>{{values_}, values_.size()},
              rows_view<stored<value>, 0>{{},
                                          {values, keys_.size() * row::columns},
                                          keys_.size(),
                                          values_.width,
                                          row::columns});
        }
      }
      // Wider rows stay where they are, and buckets hold their positions.
      auto* const positions = reinterpret_cast<std::uint32_t*>(values);
      through_buckets(positions, detail::positions_below<space::device>(indices.size()),
                      listed_rows<Values>{{}, {positions, keys_.size()}, values_});
    } else {
      through_buckets(values, values_, stored<value>{values, keys_.size()});
    }
  }

  template <class Indices, class Moved, class Carried>
  void fill_buckets(const gpu& executor, const Indices& indices, const Moved& moved,
                    Carried* carried, const index_reporter& reporter) {
    const bucket_tile tile = detail::plan_bucket_tile(
        gpu_internals::planning(executor).limits, fill_packs<Carried, Indices>, sizeof(Carried));
    block_plan fill{};
    fill.bins = plan_.bins;
    fill.window = {0, detail::reachable<typename Indices::value_type>(plan_.bins)};
    fill.buckets = {
        plan_.buckets,   as_unsigned(detail::bit_length(plan_.bucket_bins) - 1), 0, 0, tile.packs,
        &list()->offsets};
    const partition items = detail::partition_for(plan_.blocks, indices, moved);

    CUPRIM_CHECK(::cudaMemsetAsync(list(), 0, sizeof(share_list), executor.stream()));
    detail::launch_own(executor, {plan_.blocks, tuning::max_threads, tuning::spare_shared_bytes},
                       bucket_size_kernel<Indices>, indices, items, fill, list(), reporter);
    detail::launch_own(executor, {plan_.blocks, max_buckets, warp_lanes * sizeof(unsigned)},
                       list_shares_kernel<>, plan_, list(), limbs_.data(), cells_each() * words);
    detail::launch_own(executor, {plan_.blocks, max_buckets, tile.shared_bytes},
                       bucket_fill_kernel<Carried, Indices, Moved>, indices, moved, items, fill,
                       keys_.data(), carried);
  }

  owner_plan plan_;
  Values values_;
  Out out_;
  device_buffer<std::int64_t> limbs_;
  device_buffer<char> list_;
  device_buffer<bucket_key> keys_;
  device_buffer<char> carried_;  // beside the keys
};

}  // namespace CUPRIM_DETAIL_COMPILER

#endif

}  // namespace cuprim::detail
