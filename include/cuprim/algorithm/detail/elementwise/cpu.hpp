#pragma once

#include <cstddef>
#include <cuprim/core/range.hpp>
#include <cuprim/runtime/detail/parallel.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class T, class Function, class... Items>
void run_transform(const cpu& executor, T* out, std::size_t count, Function function, Items... in) {
  detail::parallel_for(executor, count, [=](std::size_t i) mutable {
    out[i] = detail::convert<T>(function(in[detail::subscript<Items>(i)]...));
  });
}

template <class Function>
void run_for_each(const cpu& executor, std::size_t count, Function function) {
  detail::parallel_for(executor, count, [=](std::size_t i) mutable { function(std::size_t{i}); });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
