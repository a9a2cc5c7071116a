// Algorithms in which each element stands alone. Functions are copied, may run in any order and at
// the same time, and their results convert to the output's type.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/executor_check.hpp>
#include <cuprim/algorithm/detail/elementwise/cpu.hpp>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/staged/elementwise.hpp>
#include <cuprim/atomic/op.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

template <class T>
struct counting {
  T first;

  CUPRIM_HOST_DEVICE T operator()(std::size_t i) const {
    if constexpr (is_integer<T>) {
      return op::add{}(first, static_cast<T>(i));
    } else {
      return detail::convert<T>(detail::convert<double>(first) + static_cast<double>(i));
    }
  }
};

/// An input may be the output itself, element for element, but may not overlap it otherwise.
template <class In, class Out>
void check_transform_input(const In& in, const Out& out) {
  detail::require_same_size("transform", "an input", in.size(), "the output", out.size());
  if constexpr (std::is_pointer_v<decltype(in.items)>) {
    if (static_cast<const void*>(in.items) == out.items &&
        sizeof(typename In::value_type) == sizeof(typename Out::value_type)) {
      return;
    }
  }
  detail::require_apart("transform", "part of an input", in, out);
}

/// `staged` copies its arrays to the GPU and back.
template <class Executor, class... Ranges>
inline constexpr misuse check_staged_elements = detail::unless(
    !std::is_same_v<Executor, staged> || ((is_plain_data<value_of<Ranges>> ||
                                           !std::is_pointer_v<decltype(view_in<Ranges>::items)>) &&
                                          ...),
    misuse::not_plain_data);

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Out, class Function, class... In>
void transform_ranges(const Executor& executor, Out& out, const Function& function,
                      const In&... in) {
  if constexpr (passes_on<Executor, check_input<Executor, In>..., check_output<Executor, Out>,
                          check_staged_elements<Executor, Out, const In...>,
                          detail::check_function<value_of<Out>, std::decay_t<Function>,
                                                 value_of<const In>...>()>) {
    CUPRIM_DETAIL_CALL_RANGE("transform");
    const auto cells = detail::output_of<Executor>(out);
    (detail::check_transform_input(detail::input_of<Executor>(in), cells), ...);
    detail::run_transform(executor, cells.items, cells.size(), function,
                          detail::input_of<Executor>(in).items...);
  }
}

template <class Executor, class Arguments, std::size_t... Input>
void transform_unpacked(const Executor& executor, const Arguments& arguments,
                        std::index_sequence<Input...> /*inputs*/) {
  detail::transform_ranges(executor, std::get<sizeof...(Input)>(arguments),
                           std::get<sizeof...(Input) + 1>(arguments),
                           std::get<Input>(arguments)...);
}

template <misuse Check, class Executor, class Out, class Function>
void generate_as([[maybe_unused]] const char* name, const Executor& executor, Out& out,
                 const Function& function) {
  if constexpr (passes_on<Executor, check_output<Executor, Out>,
                          check_staged_elements<Executor, Out>, Check>) {
    CUPRIM_DETAIL_CALL_RANGE(name);
    const auto cells = detail::output_of<Executor>(out);
    detail::run_transform(executor, cells.items, cells.size(), function, positions{});
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// `transform(executor, in..., out, function)` sets `out[i] = function(in[i]...)`. `out` may be one
/// of the inputs. Throws `argument_error` if sizes differ or `out` partly overlaps an input.
template <class Executor, class... Arguments, class = decltype(Executor::memory_space)>
void transform(const Executor& executor, Arguments&&... arguments) {
  if constexpr (detail::passes<detail::unless(sizeof...(Arguments) >= 3,
                                              detail::misuse::transform_arguments)>) {
    detail::transform_unpacked(executor, std::tie(arguments...),
                               std::make_index_sequence<sizeof...(Arguments) - 2>{});
  }
}

/// `out[i] = function(i)`.
template <class Executor, class Out, class Function, class = decltype(Executor::memory_space)>
void generate(const Executor& executor, Out&& out, Function function) {
  detail::generate_as<detail::check_function<detail::value_of<Out>, Function, std::size_t>()>(
      "generate", executor, out, function);
}

/// `out[i] = value`.
template <class Executor, class Out, class = decltype(Executor::memory_space)>
void fill(const Executor& executor, Out&& out, const detail::value_of<Out>& value) {
  detail::generate_as<detail::misuse::none>("fill", executor, out,
                                            detail::constant<detail::value_of<Out>>{value});
}

/// `out[i] = first + i`. Integers wrap; floats are summed as doubles and then rounded.
template <class Executor, class Out, class = decltype(Executor::memory_space)>
void iota(const Executor& executor, Out&& out, const detail::value_of<Out>& first) {
  detail::generate_as<detail::unless(detail::is_number<detail::value_of<Out>>,
                                     detail::misuse::iota_type)>(
      "iota", executor, out, detail::counting<detail::value_of<Out>>{first});
}

/// Calls `function(i)` once for each std::size_t i below `count`. Throws `argument_error` if
/// `count` was negative.
template <class Executor, class Function>
void for_each_index(const Executor& executor, std::size_t count, Function function) {
  if constexpr (detail::passes_on<Executor,
                                  detail::unless(detail::is_callable<Function, std::size_t>,
                                                 detail::misuse::not_callable)>) {
    CUPRIM_DETAIL_CALL_RANGE("for_each_index");
    detail::run_for_each(executor, detail::checked_product(count, 1), function);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
