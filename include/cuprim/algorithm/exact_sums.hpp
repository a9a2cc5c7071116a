#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/kept_sums.hpp>
#include <cuprim/atomic/exact_sums_view.hpp>

namespace cuprim {

/// Float sums that are held exactly, and rounded only when asked. The result depends on the terms
/// alone: not on their order, their batches, the executor or the chip. Move-only.
///
/// It also has `size`, `view`, `add`, `round_to` and `clear`, from `detail::kept_sums`.
template <class T>
class exact_sums : public detail::kept_sums<exact_sums_view<T>, detail::exact_sums_of<T>> {
 public:
  /// All zero. Each bin takes 24 bytes for half, 80 for bf16 and float, and 536 for double.
  exact_sums(const gpu& executor, std::size_t bins) : exact_sums::kept_sums(executor, bins) {}
  exact_sums(const staged& executor, std::size_t bins) : exact_sums::kept_sums(executor, bins) {}
  exact_sums(const cpu& executor, std::size_t bins) : exact_sums::kept_sums(executor, bins) {}

  /// Adds the sums of `other`, which has as many bins on the same GPU, or on the host too. Work on
  /// its stream must be ordered before this one's.
  template <class Compiler = detail::this_compiler>
  void merge(const exact_sums& other) {
    this->template merge_with<Compiler>(other, false);
  }

  /// As `merge`, with each of the other's terms negated.
  template <class Compiler = detail::this_compiler>
  void subtract(const exact_sums& other) {
    this->template merge_with<Compiler>(other, true);
  }
};

}  // namespace cuprim
