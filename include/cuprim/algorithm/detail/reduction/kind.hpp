// A kind is what a function in `agg` stands for, before the types of its elements are known. It
// offers:
//
//   adds                          whether it takes vectors as rows of their components
//   sets_empty_bins               whether it has work to do when there is no input
//   sets_items                    whether its output has an item for each value, and not each bin
//   check_elements<Value, Out>    refuses the types that it cannot take
//   check_sizes(values, out)      and the sizes
#pragma once

namespace cuprim::detail {

struct basic_kind {
  static constexpr bool adds = false;
  static constexpr bool sets_empty_bins = false;
  static constexpr bool sets_items = false;

  template <class Values, class Out>
  static void check_sizes(const Values& /*values*/, const Out& /*out*/) {}
};

}  // namespace cuprim::detail
