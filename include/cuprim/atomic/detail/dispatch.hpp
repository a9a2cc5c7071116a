// Chooses how an operation is done: by its instruction, component by component, or by a retry loop.
#pragma once

#include <cuprim/atomic/detail/device_retry.hpp>
#include <cuprim/atomic/detail/host_memory.hpp>
#include <cuprim/atomic/op.hpp>
#include <cuprim/atomic/tags.hpp>

namespace cuprim::detail {

/// What an atomic on a `T*` takes and returns. A parameter of this type takes no part in deduction.
template <class T>
using cell_value = std::remove_volatile_t<T>;

/// Atomics always go to memory, so `volatile` adds nothing to them.
template <class T>
CUPRIM_HOST_DEVICE cell_value<T>* cell_at(T* p) {
  return const_cast<cell_value<T>*>(p);
}

template <class Cell>
inline constexpr misuse check_writable = detail::unless(!std::is_const_v<Cell>, misuse::const_cell);

template <class T>
inline constexpr misuse check_unit = detail::unless(is_atomic_unit<T>, misuse::not_atomic_unit);

/// For a load, a store or an exchange.
template <class T>
inline constexpr misuse check_transfer = is_vector<T> ? misuse::none : check_unit<T>;

template <class Op, class T>
inline constexpr misuse check_atomic =
    is_user_op<Op>                     ? detail::first_of(check_unit<T>, check_operation<Op, T>)
    : std::is_same_v<Op, op::exchange> ? check_transfer<T>
                                       : check_operation<Op, T>;

/// Brackets an access with the fences that its order needs on the device. The host's instructions
/// carry their order themselves.
template <class Semantics>
struct fenced {
#ifdef __CUDA_ARCH__
  __device__ fenced() { memory::template fence_before<Semantics::order>(); }
  __device__ ~fenced() { memory::template fence_after<Semantics::order>(); }
  using memory = device_memory<Semantics::scope>;
#else
  using memory = host_memory<Semantics::order>;
#endif
};

CUPRIM_DETAIL_CALLS_USER
template <class Semantics, bool WriteAlways, class T, class Function>
CUPRIM_HOST_DEVICE T retry(T* p, Function function) {
#ifdef __CUDA_ARCH__
  return detail::device_retry<Semantics::order, Semantics::scope, WriteAlways>(p, function);
#else
  return host_memory<Semantics::order>::template retry<WriteAlways>(p, function);
#endif
}

/// The steps of retry loops. They are not lambdas, so that they may call one-sided user code.
template <class Op, class T>
struct apply_operand {
  Op op;
  T operand;

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE T operator()(T old) const { return detail::convert<T>(op(old, operand)); }
};

template <class T, class Function>
struct apply_function {
  Function& function;

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE T operator()(T old) const { return detail::convert<T>(function(old)); }
};

template <class Semantics, class T, class Op>
CUPRIM_HOST_DEVICE T modify_unfenced(T* p, T operand, Op op) {
  using op_rule = rule_of<Op>;
#ifdef __CUDA_ARCH__
  if constexpr (op_rule::template on_device<T, target_sm>) {
    return op_rule::template device<Semantics::order, Semantics::scope>(p, operand);
#else
  if constexpr (op_rule::template on_host<T>) {
    return op_rule::template host<Semantics::order>(p, operand);
#endif
  } else if constexpr (op_rule::template per_component<T> && sizeof(T) > 4) {
    auto parts = detail::split(operand);
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < component_count<T>; ++i) {
      parts[i] = detail::modify_unfenced<Semantics>(reinterpret_cast<component_of<T>*>(p) + i,
                                                    parts[i], op);
    }
    return cuprim::bit_cast<T>(parts);
  } else {
    constexpr bool write_always = !op_rule::may_skip_write || Semantics::order != ordering::relaxed;
    return detail::retry<Semantics, write_always>(p, apply_operand<Op, T>{op, operand});
  }
}

/// Atomically replaces `*p` with `op(*p, operand)`, and returns the old value.
template <class... Tags, class Cell, class T, class Op>
CUPRIM_HOST_DEVICE T modify(Cell* p, T operand, Op op) {
  if constexpr (passes<check_writable<Cell>, check_atomic<Op, T>, semantics<Tags...>::check>) {
    [[maybe_unused]] const fenced<semantics<Tags...>> fences{};
    return detail::modify_unfenced<semantics<Tags...>>(const_cast<T*>(p), operand, op);
  } else {
    return operand;
  }
}

}  // namespace cuprim::detail
