// The check that the compiler makes on an algorithm's executor. See core/detail/misuse.hpp.
#pragma once

#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/launch.hpp>
#include <cuprim/runtime/staged.hpp>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor>
inline constexpr misuse check_executor =
    detail::unless(std::is_base_of_v<cpu, Executor> || std::is_base_of_v<gpu, Executor> ||
                       std::is_base_of_v<staged, Executor>,
                   misuse::not_an_executor);

template <class Executor>
inline constexpr misuse check_compiler_for =
    std::is_base_of_v<cpu, Executor> ? misuse::none : check_cuda_compiler<Executor>;

/// `passes`, for a call on `Executor`, which must be one that this compiler can run.
template <class Executor, misuse... Others>
inline constexpr bool passes_on =
    passes<check_executor<Executor>, Others..., check_compiler_for<Executor>>;

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
