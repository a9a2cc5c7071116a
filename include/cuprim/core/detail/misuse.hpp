// Every misuse of a function that the compiler can see, and its message.
//
// A compiler carries on after a failed static_assert, and buries it under the errors that follow.
// So a public function lists its checks, each a `misuse` worked out from types alone, and has its
// body under `if constexpr (passes<checks...>)`. Only the first fault is reported, and nothing that
// depends on it is compiled.
#pragma once

#include <cuprim/core/config.hpp>

namespace cuprim::detail {

enum class misuse {
  none,
  reported,  // by the call that made an argument

  // Ranges and executors.
  not_an_executor,
  no_cuda_compiler,
  not_a_range,
  rows_as_range,
  composite_as_range,
  placement_as_range,
  host_data_on_gpu,
  device_data_on_host,
  mixed_memory,
  output_not_writable,
  not_on_staged,
  gather_on_staged,
  copy_of_other_type,
  copy_not_contiguous,
  not_plain_data,
  kernel_arguments,
  kernel_argument_type,

  // Elements and functions.
  transform_arguments,
  not_callable,
  not_convertible,
  iota_type,

  // Reductions.
  index_type,
  not_a_policy,
  not_an_aggregate,
  rows_on_one_side,
  not_a_matrix,
  no_identity,
  bin_type,
  exact_type,
  total_shape,
  count_type,
  mean_type,
  statistic_type,
  long_statistic,
  ddof_type,
  extreme_type,
  position_type,
  weight_type,
  weighted_type,
  dot_type,
  sample_type,
  not_a_binning,
  key_type,

  // Atomics and bits.
  const_cell,
  not_atomic_unit,
  operation_type,
  step_type,
  not_tags,
  releasing_load,
  acquiring_store,
  ordered_warp_atomic,
  not_a_reduction,
  term_type,
  view_operation,
  not_a_view,
  bit_cast_size,
  word_size,
  ordered_bits_type,
};

template <misuse Found>
CUPRIM_HOST_DEVICE CUPRIM_DETAIL_CHECKED_VOID explain() {
  static_assert(
      Found != misuse::not_an_executor,
      "cuprim: the first argument must be an executor: cuprim::gpu, cuprim::cpu or cuprim::staged");
  static_assert(Found != misuse::no_cuda_compiler,
                "cuprim: launching kernels needs a CUDA compiler. Move this call to a .cu file, or "
                "use the cpu executor");
  static_assert(
      Found != misuse::not_a_range,
      "cuprim: not a range. Pass a buffer, a span, a contiguous container, computed<T>(n, f), "
      "device_range or host_range. Thrust's vectors need cuprim/interop/thrust.hpp");
  static_assert(Found != misuse::rows_as_range,
                "cuprim: this argument cannot be rows(...). Pass the range itself");
  static_assert(Found != misuse::composite_as_range,
                "cuprim: gathered and weighted can only be the values of a reduction");
  static_assert(Found != misuse::placement_as_range,
                "cuprim: segments, binned and crossed can only take the place of indices");
  static_assert(Found != misuse::host_data_on_gpu,
                "cuprim: host data was given to the gpu executor. Copy it into a device_buffer, or "
                "use the cpu or staged executor");
  static_assert(Found != misuse::device_data_on_host,
                "cuprim: device data was given to the cpu executor, or to staged. Fetch it with "
                "to_host(), or use the gpu executor");
  static_assert(Found != misuse::mixed_memory,
                "cuprim: these ranges must all be host data, or all device data");
  static_assert(Found != misuse::output_not_writable,
                "cuprim: an output must be contiguous and not const");
  static_assert(Found != misuse::not_on_staged,
                "cuprim: segments, gathered, binned with edges, scatter_softmax, sort_indices and "
                "distinct_keys do not run on staged. Use the gpu or cpu executor");
  static_assert(
      Found != misuse::gather_on_staged,
      "cuprim: gather computes nothing, so staged cannot speed it up. Use the cpu executor");
  static_assert(Found != misuse::copy_of_other_type,
                "cuprim: copy needs ranges of the same element type; transform converts");
  static_assert(Found != misuse::copy_not_contiguous,
                "cuprim: copy needs a contiguous source; transform reads any range");
  static_assert(
      Found != misuse::not_plain_data,
      "cuprim: only trivially copyable types can be copied, staged, shuffled or bit-cast");
  static_assert(Found != misuse::kernel_arguments,
                "cuprim: the kernel takes a different number of arguments");
  static_assert(Found != misuse::kernel_argument_type,
                "cuprim: an argument does not convert to the kernel's parameter");

  static_assert(
      Found != misuse::transform_arguments,
      "cuprim: transform takes an executor, one or more inputs, an output and a function");
  static_assert(Found != misuse::not_callable,
                "cuprim: the function cannot be called with these elements or positions");
  static_assert(Found != misuse::not_convertible,
                "cuprim: the values do not convert to the output's type");
  static_assert(Found != misuse::iota_type, "cuprim: iota needs integers or floats");

  static_assert(Found != misuse::index_type, "cuprim: indices and offsets must be integers");
  static_assert(Found != misuse::not_a_policy,
                "cuprim: the last argument can only be cuprim::skip_invalid");
  static_assert(Found != misuse::not_an_aggregate,
                "cuprim: aggregate takes 1 to 16 arguments from cuprim::agg, and then skip_invalid "
                "if you want it");
  static_assert(Found != misuse::rows_on_one_side,
                "cuprim: give both ranges as rows(...), or neither");
  static_assert(Found != misuse::not_a_matrix,
                "cuprim: rows needs a range and a width, or a two-dimensional mdspan");
  static_assert(Found != misuse::no_identity,
                "cuprim: the operation must be associative and commutative, and have identity()");
  static_assert(Found != misuse::bin_type,
                "cuprim: a scatter needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes");
  static_assert(Found != misuse::exact_type,
                "cuprim: exact and fixed sums need half, bf16, float or double");
  static_assert(Found != misuse::total_shape,
                "cuprim: sum_exact needs as many components in its output as in its values");
  static_assert(
      Found != misuse::count_type,
      "cuprim: counts must be integers, floats or doubles, one for each bin and not rows");
  static_assert(Found != misuse::mean_type,
                "cuprim: a mean needs integers, floats or vectors of floats");
  static_assert(
      Found != misuse::statistic_type,
      "cuprim: variance, logsumexp and softmax need integers or floats, and an output of floats");
  static_assert(Found != misuse::long_statistic,
                "cuprim: a mean or variance is exact only for integers of up to 64 bits; use "
                "those, or doubles");
  static_assert(Found != misuse::ddof_type, "cuprim: ddof must be an integer");
  static_assert(Found != misuse::extreme_type, "cuprim: argmin and argmax need integers or floats");
  static_assert(Found != misuse::position_type,
                "cuprim: positions must be std::int64_t or std::int32_t");
  static_assert(Found != misuse::weight_type,
                "cuprim: weights must be one real number for each item, or rows of them for rows");
  static_assert(Found != misuse::weighted_type,
                "cuprim: weighted needs numbers, or vectors in a sum or a mean");
  static_assert(Found != misuse::dot_type,
                "cuprim: row_dots needs two inputs of rows of floats, and an output of floats");
  static_assert(Found != misuse::sample_type,
                "cuprim: samples, bounds and edges must be floats, or integers of up to 64 bits");
  static_assert(Found != misuse::not_a_binning,
                "cuprim: crossed takes two results of binned or crossed");
  static_assert(Found != misuse::key_type, "cuprim: keys must be integers of up to 64 bits");

  static_assert(Found != misuse::const_cell, "cuprim: an atomic cannot change what is const");
  static_assert(Found != misuse::not_atomic_unit,
                "cuprim: this atomic needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes, "
                "aligned to its size (use alignas)");
  static_assert(Found != misuse::operation_type,
                "cuprim: this operation does not apply to this type");
  static_assert(Found != misuse::step_type, "cuprim: atomic_inc and atomic_dec need an integer");
  static_assert(Found != misuse::not_tags,
                "cuprim: only one order:: tag and one scope:: tag may follow an atomic's operands");
  static_assert(Found != misuse::releasing_load, "cuprim: a load cannot have release order");
  static_assert(Found != misuse::acquiring_store, "cuprim: a store cannot have acquire order");
  static_assert(Found != misuse::ordered_warp_atomic,
                "cuprim: warp_atomic is relaxed, because one lane acts for the others");
  static_assert(Found != misuse::not_a_reduction,
                "cuprim: lanes can only be combined by an associative, commutative operation");
  static_assert(Found != misuse::term_type,
                "cuprim: a view of sums takes a number, or an array or vector of its own type of "
                "float or a narrower one");
  static_assert(Found != misuse::view_operation,
                "cuprim: a view of sums takes only op::add, and no order:: or scope:: tag");
  static_assert(Found != misuse::not_a_view,
                "cuprim: drain takes an exact_sums_view or a fixed_sums_view, such as sums.view()");
  static_assert(Found != misuse::bit_cast_size, "cuprim: bit_cast needs types of the same size");
  static_assert(Found != misuse::word_size,
                "cuprim: high_word, low_word and from_words need an 8-byte type");
  static_assert(Found != misuse::ordered_bits_type,
                "cuprim: ordered bits need an integer or a float");
}

CUPRIM_HOST_DEVICE constexpr misuse unless(bool holds, misuse otherwise) {
  return holds ? misuse::none : otherwise;
}

template <class... Misuses>
CUPRIM_HOST_DEVICE constexpr misuse first_of(Misuses... each) {
  misuse found = misuse::none;
  ((found = found == misuse::none ? each : found), ...);
  return found;
}

/// Naming `explain` makes the compiler instantiate it, but later. Were the failure part of this
/// constant, Clang would take the constant as unknown, and compile both branches that depend on it.
template <misuse Found>
inline constexpr bool is_fine = (static_cast<void>(&explain<Found>), Found == misuse::none);

template <misuse... Checks>
inline constexpr bool passes = is_fine<detail::first_of(Checks...)>;

}  // namespace cuprim::detail
