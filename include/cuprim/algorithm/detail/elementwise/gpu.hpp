// The two kernels behind the elementwise algorithms.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/pack.hpp>
#include <cuprim/runtime/launch.hpp>
#include <utility>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
inline constexpr unsigned elementwise_threads = 256;

/// A thread's packs from one input. All are requested before any is used.
template <int Width, class Items, int... Pack>
__device__ auto load_packs(const Items& items, const array<std::size_t, sizeof...(Pack)>& firsts,
                           std::integer_sequence<int, Pack...> /*packs*/) {
  using pack = decltype(detail::load_pack<Width, reading::cached>(items, 0));
  return array<pack, sizeof...(Pack)>{
      {detail::load_pack<Width, reading::cached>(items, firsts[Pack])...}};
}

template <class T, class Function, int... Element, class... Packs>
__device__ array<T, sizeof...(Element)> map_pack(
    Function& function, std::integer_sequence<int, Element...> /*elements*/,
    const Packs&... packs) {
  const auto map = [&](int i) { return detail::convert<T>(function(packs[i]...)); };
  return {{map(Element)...}};
}

/// Each thread maps `Packs` packs of `Width` elements.
template <int Width, int Packs, class T, class Function, class... Items>
__global__ void __launch_bounds__(elementwise_threads)
    transform_kernel(T* out, pack_layout layout, Function function, Items... in) {
  const std::size_t first_pack =
      std::size_t{blockIdx.x} * Packs * elementwise_threads + threadIdx.x;
  if (first_pack < layout.packs) {
    // Packs beyond the end are loaded as the first one again, and not used.
    const auto exists = [&](int p) {
      return first_pack + as_unsigned(p) * elementwise_threads < layout.packs;
    };
    array<std::size_t, Packs> firsts;
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < Packs; ++p) {
      firsts[p] = layout.head +
                  Width * (first_pack + (exists(p) ? as_unsigned(p) * elementwise_threads : 0));
    }
    [&](const auto&... loaded) {
      CUPRIM_DETAIL_UNROLL
      for (int p = 0; p < Packs; ++p) {
        if (!exists(p)) break;
        detail::store_pack(
            out + firsts[p],
            detail::map_pack<T>(function, std::make_integer_sequence<int, Width>{}, loaded[p]...));
      }
    }(detail::load_packs<Width>(in, firsts, std::make_integer_sequence<int, Packs>{})...);
  }
  if (blockIdx.x == 0 && threadIdx.x < layout.edge) {
    const std::size_t i = layout.edge_position(threadIdx.x);
    out[i] = detail::convert<T>(function(in[detail::subscript<Items>(i)]...));
  }
}

template <class Function>
__global__ void __launch_bounds__(elementwise_threads)
    for_each_kernel(std::size_t count, Function function) {
  const std::size_t stride = std::size_t{gridDim.x} * elementwise_threads;
  for (std::size_t i = std::size_t{blockIdx.x} * elementwise_threads + threadIdx.x; i < count;
       i += stride) {
    function(std::size_t{i});
  }
}

template <int Width, int Packs, class T, class Function, class... Items>
void launch_transform(const gpu& executor, T* out, std::size_t count, Function function,
                      Items... in) {
  const pack_layout layout = detail::layout_for<Width>(count, out, in...);
  const std::size_t blocks = greater(ceil_div(layout.packs, Packs * elementwise_threads), 1);
  detail::launch_own(executor, {blocks, elementwise_threads},
                     transform_kernel<Width, Packs, T, Function, Items...>, out, layout, function,
                     in...);
}
#endif

/// `out[i] = function(in[i]...)`.
template <class T, class Function, class... Items>
void run_transform([[maybe_unused]] const gpu& executor, [[maybe_unused]] T* out, std::size_t count,
                   [[maybe_unused]] Function function, [[maybe_unused]] Items... in) {
  detail::require_cuda_compiler<T>();
  if (count == 0) return;
#ifdef __CUDACC__
  constexpr std::size_t widest = detail::greatest(sizeof(T), item_bytes<Items>...);
  constexpr int n = widest == 1 ? 16 : widest == 2 ? 8 : widest <= 4 ? 4 : widest <= 8 ? 2 : 1;
  // Enough packs that each thread has 32 bytes of loads in flight.
  constexpr std::size_t loaded = n * (0 + ... + item_bytes<Items>);
  constexpr int packs = loaded >= 32 || n == 16 ? 1 : loaded >= 16 || loaded == 0 ? 2 : 4;
  detail::launch_transform<n, packs>(executor, out, count, function, in...);
#endif
}

template <class Function>
void run_for_each([[maybe_unused]] const gpu& executor, [[maybe_unused]] std::size_t count,
                  [[maybe_unused]] Function function) {
  detail::require_cuda_compiler<Function>();
#ifdef __CUDACC__
  // Long-lived blocks save the cost of starting them; many of them even out the load.
  const std::size_t most = std::size_t{256} * as_unsigned(executor.multiprocessors());
  detail::launch_own(executor,
                     {lesser(ceil_div(count, elementwise_threads), most), elementwise_threads},
                     for_each_kernel<Function>, count, function);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
