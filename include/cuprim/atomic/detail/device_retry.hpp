// The compare-and-swap loop behind every operation that has no instruction.
#pragma once

#include <cuprim/atomic/detail/device_memory.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Lanes that want the same word pass it along, each applying its own `step`, and the first of them
/// swaps in the result. Alone, only one of them could win each round trip to memory.
/// Returns the word as this lane's step saw it.
template <reach Scope, bool WriteAlways, class Word, class Step>
__device__ Word retry_together(Word* address, Word seen, Step step) {
  const unsigned active = __activemask();
  const unsigned peers = __match_any_sync(active, reinterpret_cast<std::uintptr_t>(address));
  const int lane = static_cast<int>(lane_id());
  const int leader = __ffs(static_cast<int>(peers)) - 1;
  Word expected = cuprim::shuffle(seen, leader, active);
  bool pending = true;
  do {
    Word current = expected;
    // Every lane stays in both loops: shuffles with differing masks would run one group at a time.
    for (unsigned rest = pending ? peers : 0; __any_sync(active, rest != 0); rest &= rest - 1) {
      const int turn = __ffs(static_cast<int>(rest)) - 1;
      if (turn == lane) {
        seen = current;
        current = step(current);
      }
      current = cuprim::shuffle(current, turn < 0 ? lane : turn, active);
    }
    Word found = expected;
    if (pending && lane == leader && (WriteAlways || current != expected)) {
      found = device_memory<Scope>::cas(address, expected, current);
    }
    found = cuprim::shuffle(found, leader, active);
    pending = found != expected;
    expected = found;
  } while (__any_sync(active, pending));
  return seen;
}

/// Replaces `*p` with `function(*p)` and returns the old value. The caller supplies the fences.
/// Words are compared as bits, so the loop ends on NaN.
template <ordering Order, reach Scope, bool WriteAlways, class T, class Function>
__device__ T device_retry(T* p, Function function) {
  using memory = device_memory<Scope>;
  const word_field<T> field(p);
  using word = typename word_field<T>::word;
  const auto step = [&](word whole) { return field.write(whole, function(field.read(whole))); };

  word seen = memory::load(field.address());
  for (int failures = 0;;) {
    const word wanted = step(seen);
    if (!WriteAlways && wanted == seen) break;
    const word found = memory::cas(field.address(), seen, wanted);
    if (found == seen) break;
    seen = found;
    // A fence orders only its own thread's accesses, so ordered operations cannot delegate theirs.
    if constexpr (Order == ordering::relaxed) {
      // Neighbours in one word are common, and settle faster by just trying again.
      if (++failures < (sizeof(T) == 2 ? 2 : 1)) continue;
      seen = detail::retry_together<Scope, WriteAlways>(field.address(), seen, step);
      break;
    }
  }
  return field.read(seen);
}

}  // namespace cuprim::detail
#endif
