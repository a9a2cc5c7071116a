// What can be seen of a user's function before it is called.
#pragma once

#include <cuprim/core/detail/number.hpp>

namespace cuprim::detail {

template <class Function>
inline constexpr bool is_kernel_lambda =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(Function);
#else
    false;
#endif

/// Whether it must be taken on trust. Host code sees only a placeholder for a `__device__` lambda.
template <class Function>
inline constexpr bool is_opaque = is_kernel_lambda<Function> || !CUPRIM_DETAIL_SEES_BOTH_SIDES;

template <class Function, class... Arguments>
inline constexpr bool is_callable = std::disjunction_v<std::bool_constant<is_opaque<Function>>,
                                                       std::is_invocable<Function&, Arguments...>,
                                                       std::is_invocable<Function&, Arguments&...>>;

/// Whether `function(arguments...)` gives something that converts to a `Result`.
template <class Result, class Function, class... Arguments>
CUPRIM_HOST_DEVICE constexpr misuse check_function() {
  if constexpr (is_opaque<Function>) {
    return misuse::none;
  } else if constexpr (std::is_invocable_v<Function&, Arguments...>) {
    using given = std::decay_t<std::invoke_result_t<Function&, Arguments...>>;
    // nvcc tells the host compiler that a `__device__` function with a deduced type returns void.
    return detail::unless(can_convert<Result, given> || std::is_void_v<given>,
                          misuse::not_convertible);
  } else {
    return detail::unless(is_callable<Function, Arguments...>, misuse::not_callable);
  }
}

}  // namespace cuprim::detail
