// The host's atomic instructions, on unsigned words that lie in objects of any type.
#pragma once

#ifndef __CUDACC_RTC__
#include <cuprim/core/detail/compiler/integers.hpp>

#ifndef CUPRIM_DETAIL_GNU
#include <atomic>
#endif
#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace cuprim::detail {

#ifdef CUPRIM_DETAIL_GNU
// <atomic> would add a tenth to the time that a small file takes to compile.
namespace host_order {
inline constexpr int relaxed = __ATOMIC_RELAXED;
inline constexpr int acquire = __ATOMIC_ACQUIRE;
inline constexpr int release = __ATOMIC_RELEASE;
inline constexpr int acq_rel = __ATOMIC_ACQ_REL;
inline constexpr int seq_cst = __ATOMIC_SEQ_CST;
}  // namespace host_order

/// The members of `std::atomic` that cuprim uses.
template <class Word>
class host_word {
 public:
  explicit host_word(void* p) : p_(static_cast<aliasing*>(p)) {}

  const host_word* operator->() const { return this; }

  [[nodiscard]] Word load(int order) const { return __atomic_load_n(p_, order); }
  void store(Word value, int order) const { __atomic_store_n(p_, value, order); }
  [[nodiscard]] Word exchange(Word x, int order) const { return __atomic_exchange_n(p_, x, order); }
  [[nodiscard]] Word fetch_add(Word x, int order) const { return __atomic_fetch_add(p_, x, order); }
  [[nodiscard]] Word fetch_and(Word x, int order) const { return __atomic_fetch_and(p_, x, order); }
  [[nodiscard]] Word fetch_or(Word x, int order) const { return __atomic_fetch_or(p_, x, order); }
  [[nodiscard]] Word fetch_xor(Word x, int order) const { return __atomic_fetch_xor(p_, x, order); }
  void compare_exchange_strong(Word& expected, Word desired, int success, int failure) const {
    __atomic_compare_exchange_n(p_, &expected, desired, false, success, failure);
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using): nvcc drops the attribute from an alias declaration
  typedef Word __attribute__((may_alias)) aliasing;

  aliasing* p_;
};
#else
namespace host_order {
inline constexpr auto relaxed = std::memory_order_relaxed;
inline constexpr auto acquire = std::memory_order_acquire;
inline constexpr auto release = std::memory_order_release;
inline constexpr auto acq_rel = std::memory_order_acq_rel;
inline constexpr auto seq_cst = std::memory_order_seq_cst;
}  // namespace host_order

/// C++17 has no `atomic_ref`, but a lock-free `std::atomic` is only its value.
template <class Word>
class host_word {
  static_assert(std::atomic<Word>::is_always_lock_free &&
                sizeof(std::atomic<Word>) == sizeof(Word));

 public:
  explicit host_word(void* p) : p_(static_cast<std::atomic<Word>*>(p)) {}

  std::atomic<Word>* operator->() const { return p_; }

 private:
  std::atomic<Word>* p_;
};
#endif

// For 16 bytes the standard library may take a lock, which an atomic on one half of the same value
// would ignore. So this is always the instruction. It is sequentially consistent.
#if defined(_MSC_VER) || defined(CUPRIM_DETAIL_MS_INTRINSICS)
inline uint128 host_cas_16(void* p, uint128 expected, uint128 desired) {
  long long seen[] = {static_cast<long long>(expected), static_cast<long long>(expected >> 64U)};
  _InterlockedCompareExchange128(static_cast<long long*>(p), static_cast<long long>(desired >> 64U),
                                 static_cast<long long>(desired), seen);
  std::memcpy(static_cast<void*>(&expected), seen, sizeof(seen));
  return expected;
}
#else
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
[[gnu::target("cx16"), gnu::noinline]]  // clang would inline it into code without the instruction
#endif
inline uint128 host_cas_16(void* p, uint128 expected, uint128 desired) {
  __uint128_t words[2];
  std::memcpy(words, &expected, 16);
  std::memcpy(words + 1, &desired, 16);
  words[0] = __sync_val_compare_and_swap(static_cast<__uint128_t*>(p), words[0], words[1]);
  std::memcpy(static_cast<void*>(&expected), words, 16);
  return expected;
}
#endif

}  // namespace cuprim::detail
#endif
