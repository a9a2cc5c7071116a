// Exact sums, fixed sums, statistics and histograms of data that is not double. no_doubles.sh reads
// their PTX.
#include <cstdint>
#include <cuprim/cuprim.hpp>

template <class T>
using items = cuprim::device_span<T>;

template <class View>
__global__ void add_through(View sums, const float* terms) {
  __shared__ typename cuprim::block_combiner<View>::storage storage;
  cuprim::block_combiner<View> front(storage, sums);
  sums.add(0, terms[0]);
  cuprim::warp_group(threadIdx.x).add(sums, 1, terms[1]);
  front.update(2, terms[2]);
  front.flush();
}

template <class Sums>
void keep(const cuprim::gpu& gpu, Sums& sums, items<int> indices, items<float> floats) {
  sums.add(indices, floats);
  cuprim::launch(gpu, {1, 32}, add_through<decltype(sums.view())>, sums.view(), floats.data());
  sums.round_to(floats);
}

void sums(const cuprim::gpu& gpu, items<int> indices, items<float> floats, items<__half> halves,
          items<__nv_bfloat16> bf16, items<std::int64_t> integers, cuprim::exact_sums<float>& exact,
          cuprim::fixed_sums<float>& fixed) {
  cuprim::scatter_add_exact(gpu, indices, floats, floats);
  cuprim::scatter_add_exact(gpu, indices, cuprim::rows(bf16, 5), cuprim::rows(bf16, 5));
  cuprim::scatter_add_exact(gpu, cuprim::segments(indices), cuprim::weighted(floats, floats),
                            halves);
  cuprim::scatter_add_exact(gpu, cuprim::segments(indices), integers, floats);
  cuprim::sum_exact(gpu, halves, floats);
  cuprim::dot_exact(gpu, floats, bf16, floats);
  cuprim::aggregate(gpu, indices, cuprim::agg::variance(floats, halves),
                    cuprim::agg::mean(integers, floats));
  cuprim::aggregate(gpu, cuprim::segments(indices), cuprim::agg::variance(integers, floats),
                    cuprim::agg::mean(bf16, integers), cuprim::agg::logsumexp(floats, bf16));
  cuprim::scatter_softmax(gpu, cuprim::segments(indices), 1, halves, floats);
  cuprim::histogram(gpu, indices, 0.5, 100, indices);
  cuprim::histogram(gpu, integers, 0, 100, indices);
  keep(gpu, exact, indices, floats);
  keep(gpu, fixed, indices, floats);
}
