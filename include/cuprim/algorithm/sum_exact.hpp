// The exact sum or dot product of whole arrays, rounded once to nearest even. It is the same on
// every executor, and for any order of the elements. Infinities add as in IEEE 754, and zero is +0.
//
// The forms that return the result wait for it, and on `gpu` throw as `gpu::sync` does. Those with
// an output set its one element, in its own type, and on `gpu` do not wait. Sizes that disagree, or
// an output that overlaps an input, are an `argument_error`.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/call/whole_sum.hpp>
#include <cuprim/algorithm/detail/input/components.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Vector>
struct one_component {
  std::size_t which;

  CUPRIM_HOST_DEVICE scalar_of<Vector> operator()(const Vector& vector) const {
    return component<Vector>{}(vector, which);
  }
};

template <class A, class B>
using wider_float =
    std::conditional_t<holds_float<A, B>, A, std::conditional_t<holds_float<B, A>, B, float>>;

template <class Executor, class Values, class Result>
inline constexpr misuse check_sum = detail::first_of(
    check_input<Executor, Values>, check_exact<scalar_of<value_of<const Values>>>,
    check_exact<scalar_of<Result>>,
    detail::unless(scalars_in<value_of<const Values>> == scalars_in<Result>, misuse::total_shape));

template <class Executor, class A, class B>
inline constexpr misuse check_dot =
    detail::first_of(check_input<Executor, A>, check_input<Executor, B>,
                     check_exact<value_of<const A>>, check_exact<value_of<const B>>);

template <class Executor, class Out, class... Views>
auto* only_element(const char* function, Out& out, const Views&... in) {
  const auto cells = detail::output_of<Executor>(out);
  detail::require_same_size(function, "the result", 1, "the output", cells.size());
  (detail::require_apart(function, "an input", in, cells), ...);
  return cells.items;
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// The work for `fetch_result` and `store_result`.
template <class Terms>
struct sum_work {
  Terms terms;

  template <class Runner, class Out>
  void operator()(const Runner& runner, Out* out) const {
    using value = typename Terms::value_type;
    using scalar = scalar_of<value>;
    whole_sum<Runner, scalar> total(runner, terms.size());
    if constexpr (scalars_in<value> == 1) {
      total.set(runner, terms, out);
    } else {
      for (std::size_t j = 0; j < scalars_in<value>; ++j) {
        total.set(runner, detail::mapped<scalar>(terms, one_component<value>{j}),
                  reinterpret_cast<scalar_of<Out>*>(out) + j);
      }
    }
  }
};

template <class Left, class Right>
struct dot_work {
  dot_work(const Left& a, const Right& b) : left(a), right(b) {
    detail::require_same_size("dot_exact", "the first input", a.size(), "the second", b.size());
  }

  template <class Runner, class Out>
  void operator()(const Runner& runner, Out* out) const {
    using a = typename Left::value_type;
    using b = typename Right::value_type;
    whole_sum<Runner, double_product>(runner, left.size())
        .set(runner, detail::zip<factors<a, b>>(left, right, pair_up{}), out);
  }

  Left left;
  Right right;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// The sum of `values`, in their type. Vectors and complex numbers take a pass for each component.
template <class Executor, class Values>
[[nodiscard]] auto sum_exact(const Executor& executor, const Values& values) {
  using result = detail::value_of<const Values>;
  if constexpr (detail::passes_on<Executor, detail::check_sum<Executor, Values, result>>) {
    CUPRIM_DETAIL_CALL_RANGE("sum_exact");
    auto terms = detail::input_of<Executor>(values);
    return detail::fetch_result<result>("sum_exact", executor,
                                        detail::sum_work<decltype(terms)>{terms});
  } else {
    return 0.0F;
  }
}

template <class Executor, class Values, class Out>
void sum_exact(const Executor& executor, const Values& values, Out&& out) {
  if constexpr (detail::passes_on<Executor, detail::check_output<Executor, Out>,
                                  detail::check_sum<Executor, Values, detail::value_of<Out>>>) {
    CUPRIM_DETAIL_CALL_RANGE("sum_exact");
    auto terms = detail::input_of<Executor>(values);
    detail::store_result("sum_exact", executor,
                         detail::only_element<Executor>("sum_exact", out, terms),
                         detail::sum_work<decltype(terms)>{terms});
  }
}

/// The sum of `a[i] * b[i]`, in the wider of their types. No product is rounded, and none overflows
/// or underflows.
template <class Executor, class A, class B>
[[nodiscard]] auto dot_exact(const Executor& executor, const A& a, const B& b) {
  if constexpr (detail::passes_on<Executor, detail::check_dot<Executor, A, B>>) {
    CUPRIM_DETAIL_CALL_RANGE("dot_exact");
    using result = detail::wider_float<detail::value_of<const A>, detail::value_of<const B>>;
    return detail::fetch_result<result>(
        "dot_exact", executor,
        detail::dot_work(detail::input_of<Executor>(a), detail::input_of<Executor>(b)));
  } else {
    return 0.0F;
  }
}

template <class Executor, class A, class B, class Out>
void dot_exact(const Executor& executor, const A& a, const B& b, Out&& out) {
  if constexpr (detail::passes_on<Executor, detail::check_dot<Executor, A, B>,
                                  detail::check_output<Executor, Out>,
                                  detail::check_exact<detail::value_of<Out>>>) {
    CUPRIM_DETAIL_CALL_RANGE("dot_exact");
    const detail::dot_work work(detail::input_of<Executor>(a), detail::input_of<Executor>(b));
    detail::store_result("dot_exact", executor,
                         detail::only_element<Executor>("dot_exact", out, work.left, work.right),
                         work);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
