// The memory orders and scopes that may follow an atomic's operands, in either order.
#pragma once

#include <cuprim/core/detail/misuse.hpp>

namespace cuprim {
namespace detail {

enum class ordering { relaxed, acquire, release, acq_rel, seq_cst };
enum class reach { block, device, system };

template <ordering Order>
struct order_tag {};
template <reach Scope>
struct scope_tag {};

/// The order and scope that a list of tags asks for.
template <class... Tags>
struct semantics {
  static constexpr misuse check = unless(sizeof...(Tags) == 0, misuse::not_tags);
  static constexpr ordering order = ordering::relaxed;
  static constexpr reach scope = reach::device;
};

template <ordering Order, reach Scope>
struct semantics<order_tag<Order>, scope_tag<Scope>> {
  static constexpr misuse check = misuse::none;
  static constexpr ordering order = Order;
  static constexpr reach scope = Scope;
};

template <reach Scope, ordering Order>
struct semantics<scope_tag<Scope>, order_tag<Order>>
    : semantics<order_tag<Order>, scope_tag<Scope>> {};
template <ordering Order>
struct semantics<order_tag<Order>> : semantics<order_tag<Order>, scope_tag<reach::device>> {};
template <reach Scope>
struct semantics<scope_tag<Scope>> : semantics<order_tag<ordering::relaxed>, scope_tag<Scope>> {};

}  // namespace detail

/// As std::memory_order. The default is `relaxed`.
namespace order {
inline constexpr detail::order_tag<detail::ordering::relaxed> relaxed{};
inline constexpr detail::order_tag<detail::ordering::acquire> acquire{};
inline constexpr detail::order_tag<detail::ordering::release> release{};
inline constexpr detail::order_tag<detail::ordering::acq_rel> acq_rel{};
inline constexpr detail::order_tag<detail::ordering::seq_cst> seq_cst{};
}  // namespace order

/// The threads among which an operation is atomic. The default is `device`; the host ignores it.
namespace scope {
inline constexpr detail::scope_tag<detail::reach::block> block{};
inline constexpr detail::scope_tag<detail::reach::device> device{};
inline constexpr detail::scope_tag<detail::reach::system> system{};
}  // namespace scope

}  // namespace cuprim
