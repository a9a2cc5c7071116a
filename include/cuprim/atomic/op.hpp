// The operations as types. Atomics, combiners and algorithms all use these definitions.
#pragma once

#include <cuprim/atomic/detail/access_rules.hpp>
#include <cuprim/atomic/detail/arithmetic_rules.hpp>
#include <cuprim/atomic/detail/extremum_rules.hpp>
#include <cuprim/atomic/detail/integer_rules.hpp>

namespace cuprim {
namespace op {

// Reductions: `op(a, b)` combines, and `identity<T>()` changes nothing.
struct add : detail::reduction<detail::add_rule> {};
struct mul : detail::reduction<detail::mul_rule> {};
/// IEEE 754-2019 minimum and maximum: any NaN gives NaN, and -0 < +0.
struct min : detail::reduction<detail::extremum_rule<false, true>> {};
struct max : detail::reduction<detail::extremum_rule<true, true>> {};
/// As min and max, but NaN loses to any number.
struct fmin : detail::reduction<detail::extremum_rule<false, false>> {};
struct fmax : detail::reduction<detail::extremum_rule<true, false>> {};
struct bit_and : detail::reduction<detail::bitwise_rule<detail::bitwise::bit_and>> {};
struct bit_or : detail::reduction<detail::bitwise_rule<detail::bitwise::bit_or>> {};
struct bit_xor : detail::reduction<detail::bitwise_rule<detail::bitwise::bit_xor>> {};

// These depend on order: `op(old, operand)` is the new value.
struct sub : detail::operation<detail::sub_rule> {};
struct exchange : detail::operation<detail::exchange_rule> {};
struct inc_wrap : detail::operation<detail::wrap_rule<true>> {};
struct dec_wrap : detail::operation<detail::wrap_rule<false>> {};
struct add_sat : detail::operation<detail::saturating_rule<true>> {};
struct sub_sat : detail::operation<detail::saturating_rule<false>> {};

// These only name an operation to `is_native_atomic`.
struct inc : detail::named<detail::step_rule> {};
struct dec : detail::named<detail::step_rule> {};
struct load : detail::named<detail::transfer_rule> {};
struct store : detail::named<detail::transfer_rule> {};
struct cas : detail::named<detail::cas_rule> {};
struct update : detail::named<detail::whole_value_rule> {};

}  // namespace op

/// Whether chip `Sm` (90 for sm_90) does `Op` on a `T` in global memory with no retry loop. Float
/// fmin and fmax count as native, though they loop to replace a stored NaN.
template <class Op, class T, int Sm>
inline constexpr bool is_native_atomic =
    detail::rule_of<Op>::template accepts<T> &&
    (detail::rule_of<Op>::template on_device<T, Sm> ||
     (detail::rule_of<Op>::template per_component<T> &&
      detail::rule_of<Op>::template on_device<detail::component_of<T>, Sm>));

}  // namespace cuprim
