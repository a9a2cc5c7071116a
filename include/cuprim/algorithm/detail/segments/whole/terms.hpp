// The terms of one exact total. Their view has one of three kinds of element: a float, two factors,
// or a float beside an index that must be 0.
#pragma once

#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/atomic/detail/exact/limbs.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

template <class A, class B>
struct factors {
  A a;
  B b;
};

struct pair_up {
  template <class A, class B>
  CUPRIM_HOST_DEVICE factors<A, B> operator()(A a, B b) const {
    return {a, b};
  }
};

template <class T>
struct checked_term {
  T value;  // zero if the index is invalid
  bool is_valid;
};

template <class T>
struct check_term {
  template <class Index, class Value>
  CUPRIM_HOST_DEVICE checked_term<T> operator()(Index index, const Value& value) const {
    const bool is_valid = detail::is_below(index, 1);
    return {is_valid ? detail::convert<T>(value) : detail::from_bits<T>(0), is_valid};
  }
};

/// `wide` is the type whose limbs hold any sum of such terms.
template <class Term>
struct term_traits {
  using wide = Term;
  static constexpr bool is_product = false;
  static constexpr bool is_checked = false;
};

template <class T>
struct term_traits<checked_term<T>> : term_traits<T> {
  static constexpr bool is_checked = true;
};

template <class A, class B>
struct term_traits<factors<A, B>> {
  using wide = double_product;
  static constexpr bool is_product = true;
  static constexpr bool is_checked = false;
};

template <class Terms>
using wide_of = typename term_traits<typename Terms::value_type>::wide;

/// Calls `visit` with the one or two floats that make a term.
CUPRIM_DETAIL_CALLS_USER
template <class Term, class Visit>
CUPRIM_HOST_DEVICE auto with_floats(const Term& term, Visit visit) {
  if constexpr (term_traits<Term>::is_checked) {
    return visit(term.value);
  } else if constexpr (term_traits<Term>::is_product) {
    return visit(term.a, term.b);
  } else {
    return visit(term);
  }
}

}  // namespace cuprim::detail
