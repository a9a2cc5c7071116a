// A program that compile_time.sh compiles: one `scatter_add`, alone and with five other calls.
#include <cuprim/cuprim.hpp>

void calls(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
           cuprim::device_span<const float> values, cuprim::device_span<float> out,
           [[maybe_unused]] cuprim::device_span<float> other) {
  cuprim::scatter_add(gpu, indices, values, out);
#ifdef ALL_SIX
  cuprim::scatter_add_exact(gpu, indices, values, out);
  cuprim::scatter_add(gpu, indices, cuprim::rows(values, 16), cuprim::rows(out, 16));
  cuprim::scatter_add(gpu, cuprim::segments(indices), values, out);
  cuprim::aggregate(gpu, indices, cuprim::agg::mean(values, out),
                    cuprim::agg::variance(values, other));
  cuprim::scatter_softmax(gpu, indices, other.size(), values, out);
#endif
}
