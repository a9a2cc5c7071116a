// What the operations have in common. Each operation is a rule about scalars:
//
//   accepts<T>              whether it makes sense for T
//   combine(old, operand)   the new value
//   identity<T>()           only if it is associative and commutative
//   on_device<T, Sm>        whether that chip does it without a loop, by device<Order, Scope>(p, v)
//   on_host<T>              the same for the host, by host<Order>(p, v)
//
// `operation<Rule>` extends a rule to vectors, and is the base of its public type in `op`.
#pragma once

#include <cuprim/bits/bit_cast.hpp>
#include <cuprim/core/detail/callable.hpp>

namespace cuprim::detail {

/// The defaults: a retry loop that always writes.
struct rule {
  template <class T, int Sm>
  static constexpr bool on_device = false;
  template <class T>
  static constexpr bool on_host = false;
  /// Whether each component of a vector is combined on its own.
  template <class T>
  static constexpr bool per_component = is_vector<T>;
  /// Whether a relaxed operation that changes nothing may be only a load.
  static constexpr bool may_skip_write = false;
};

template <class T>
inline constexpr bool is_word_sized = sizeof(T) == 4 || sizeof(T) == 8;

template <class Rule>
struct named {
  using rule_type = Rule;
};

template <class Rule>
struct operation : named<Rule> {
  template <class T>
  CUPRIM_HOST_DEVICE T operator()(T old, non_deduced<T> operand) const {
    if constexpr (!passes<detail::unless(Rule::template accepts<T>, misuse::operation_type)>) {
      return old;
    } else if constexpr (Rule::template per_component<T>) {
      auto result = detail::split(old);
      const auto other = detail::split(operand);
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < component_count<T>; ++i) result[i] = Rule::combine(result[i], other[i]);
      return cuprim::bit_cast<T>(result);
    } else {
      return Rule::combine(old, operand);
    }
  }
};

/// An operation that is associative and commutative, so that updates can be combined in any order.
template <class Rule>
struct reduction : operation<Rule> {
  template <class T>
  CUPRIM_HOST_DEVICE static T identity() {
    if constexpr (Rule::template per_component<T>) {
      components_of<T> result;
      for (auto& each : result.items) each = Rule::template identity<component_of<T>>();
      return cuprim::bit_cast<T>(result);
    } else {
      return Rule::template identity<T>();
    }
  }
};

/// Stands in for the rule of a user's own operation.
struct user_rule : rule {
  template <class T>
  static constexpr bool accepts = true;
  template <class T>
  static constexpr bool per_component = false;
};

template <class Op, class = void>
struct find_rule : type_is<user_rule> {};
template <class Op>
struct find_rule<Op, std::void_t<typename Op::rule_type>> : type_is<typename Op::rule_type> {};
template <class Op>
using rule_of = typename find_rule<Op>::type;

template <class Op>
inline constexpr bool is_user_op = std::is_same_v<rule_of<Op>, user_rule>;

template <class Op, class T, class = void>
inline constexpr bool has_typed_identity = false;
template <class Op, class T>
inline constexpr bool has_typed_identity<
    Op, T, std::void_t<decltype(std::declval<const Op&>().template identity<T>())>> = true;

template <class Op, class = void>
inline constexpr bool has_plain_identity = false;
template <class Op>
inline constexpr bool
    has_plain_identity<Op, std::void_t<decltype(std::declval<const Op&>().identity())>> = true;

template <class Op, class T>
inline constexpr misuse check_operation =
    detail::unless(rule_of<Op>::template accepts<T> && (!is_user_op<Op> || is_callable<Op, T, T>),
                   misuse::operation_type);

/// Lanes of a warp are combined with no identity, so a user's operation needs none.
template <class Op, class T>
inline constexpr misuse check_lanes =
    detail::unless(is_user_op<Op> || has_typed_identity<Op, T>, misuse::not_a_reduction);

/// Whether `T`s can be combined by `Op` in any order, from an identity.
template <class Op, class T>
inline constexpr misuse check_reduction = detail::first_of(
    check_operation<Op, T>,
    detail::unless(has_typed_identity<Op, T> || has_plain_identity<Op>, misuse::no_identity),
    detail::unless(is_plain_data<T> && sizeof(T) == sizeof(bits_of<T>), misuse::bin_type));

CUPRIM_DETAIL_CALLS_USER
template <class T, class Op>
CUPRIM_HOST_DEVICE T identity_of(const Op& op) {
  if constexpr (has_typed_identity<Op, T>) {
    return op.template identity<T>();
  } else {
    return detail::convert<T>(op.identity());
  }
}

}  // namespace cuprim::detail
