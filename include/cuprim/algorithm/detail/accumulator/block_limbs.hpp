// Exact sums that one block owns from start to finish, in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/detail/accumulator/exact.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Terms go to replicated slots, which `collect` then adds up into a total for each bin.
template <class Wide>
class block_limbs {
  using slots_type = exact_slots<Wide>;
  static constexpr int limbs = exact_format<Wide>::limbs;
  static constexpr int words = exact_format<Wide>::words;

 public:
  /// One thread's way to one bin.
  struct sink {
    using wide = Wide;

    slots_type digits;
    unsigned slot;
    std::int64_t* infinities;

    template <class Integer>
    __device__ void add(Integer whole, int shift) const {
      detail::add_digits(whole, shift, digits.adder_for(slot));
    }
    __device__ void add_infinities(std::int64_t seen) const {
      if ((detail::peek(infinities) & seen) != seen)
        ::atomicOr(reinterpret_cast<unsigned long long*>(infinities), detail::to_bits(seen));
    }
  };

  static constexpr std::size_t bytes(std::size_t bins, unsigned replicas) {
    return sizeof(word_range) +
           bins * (words * sizeof(std::int64_t) + replicas * slots_type::sizes.bytes);
  }

  /// `replicas` is a power of two.
  __device__ block_limbs(void* storage, unsigned bins, unsigned replicas)
      : used_(static_cast<word_range*>(storage)),
        totals_(reinterpret_cast<std::int64_t*>(used_ + 1)),
        digits_(totals_ + bins * words, {bins, replicas, 0, 0, 0, 0}),
        bins_(bins),
        replicas_(replicas) {}

  /// The whole block calls it.
  __device__ void clear() {
    const block_team team{threadIdx.x, blockDim.x};
    digits_.clear(team);
    team.fill(totals_ + limbs * bins_, bins_, std::int64_t{0});
    if (threadIdx.x == 0) *used_ = {limbs, 0};
    __syncthreads();
  }

  [[nodiscard]] __device__ sink sink_of(unsigned bin) const {
    return {digits_, bin * replicas_ + (threadIdx.x & (replicas_ - 1)), &total(bin)[limbs]};
  }

  /// The whole block calls it. Returns the words that are not zero in every total.
  __device__ word_range collect() {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < bins_ * words; i += blockDim.x) {
      const unsigned bin = i / words;
      const auto k = static_cast<int>(i % words);
      std::int64_t& word = total(bin)[k];
      if (k < limbs) word = sum_of(bin, k);
      if (k == limbs - 1) word += detail::scaled_up(sum_of(bin, limbs), 32);
      if (word == 0) continue;
      ::atomicMin(&used_->first, k);
      ::atomicMax(&used_->end, k + 1);
    }
    __syncthreads();
    return {lesser(used_->first, used_->end), used_->end};
  }

  [[nodiscard]] __device__ total_ref<std::int64_t> total(unsigned bin) const {
    return {totals_ + bin, bins_};
  }

 private:
  [[nodiscard]] __device__ std::int64_t sum_of(unsigned bin, int digit) const {
    std::int64_t sum = 0;
#pragma unroll 8
    for (unsigned r = 0; r < replicas_; ++r) sum += digits_.read(bin * replicas_ + r, digit);
    return sum;
  }

  word_range* used_;
  std::int64_t* totals_;
  slots_type digits_;
  unsigned bins_;
  unsigned replicas_;
};

}  // namespace cuprim::detail
#endif
