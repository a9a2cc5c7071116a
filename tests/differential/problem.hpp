// The inputs of one case, and the check of its output against a serial reference.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "differential/variant.hpp"

namespace differential {

class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  /// In (0, 1).
  double unit() { return (static_cast<double>(engine_() >> 12U) + 0.5) * 0x1p-52; }
  /// Even on a logarithmic scale, from 2^`least` to 2^`most`.
  std::size_t size(double least, double most) {
    return static_cast<std::size_t>(std::exp2(least + unit() * (most - least)));
  }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

enum class pattern {
  uniform,
  skewed,
  sorted,
  nearly_sorted,
  runs,
  two_hot,
  clustered,
  cyclic,
  interleaved,
  mixed,
  count
};

/// What a directed case fixes. The rest of it is drawn.
struct outline {
  const variant* algorithm;
  pattern indices;
  std::size_t count;
  std::size_t bins;
  std::size_t width;
};

struct problem {
  const variant* algorithm;
  std::size_t bins;
  std::size_t width;
  std::size_t value_stride;
  std::size_t out_stride;
  std::vector<number> indices;
  std::vector<number> values;  // with the padding between rows
  std::vector<number> start;   // of the output, likewise
  std::string description;
  // The reference works from the above. The algorithm is given these, which say the same.
  std::vector<number> given_indices;
  std::vector<number> given_values;
  std::vector<number> sources;
  std::vector<number> weights;
  std::size_t heads = 1;
  bool has_fault = false;
  bool has_bad_offset = false;  // which is a fault that nothing excuses
  bool is_crowded_sum = false;  // so its terms must add with no rounding

  [[nodiscard]] bool is_valid(number index) const { return index >= 0 && index < bins; }
};

/// Sets what the algorithm is given. That may change which items have bins, and their values.
void put_in_form(dice& random, problem& task);

/// No array has more than about 2^`max_bits` elements.
outline draw_outline(dice& random, double max_bits);

/// Unless `may_stray`, the indices keep to their pattern, and at most one is invalid.
problem draw_problem(dice& random, const outline& shape, bool may_stray);

/// The first position at which `out` is wrong, and both values; empty if it is right.
std::string find_fault(const problem& task, const std::vector<number>& out);

}  // namespace differential
