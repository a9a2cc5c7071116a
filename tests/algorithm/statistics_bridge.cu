// Lets against_references.py call variances, logsumexps, softmaxes and binned counts through
// ctypes.
#include <cstdint>
#include <cuprim/cuprim.hpp>

namespace {

/// Calls `work(executor, arrays...)` on the host's arrays, or on copies of them on the GPU.
template <class Work, class... T>
void run_on(bool on_gpu, const Work& work, cuprim::host_span<T>... arrays) {
  if (!on_gpu) return work(cuprim::cpu{}, arrays...);
  const cuprim::gpu gpu;
  [&](auto... copies) {
    work(gpu, copies.span()...);
    (cuprim::copy(gpu, copies, arrays), ...);
  }(cuprim::device_buffer<T>(gpu, arrays)...);
  gpu.sync();
}

/// Calls `work(where)`, with `given` as offsets or as indices.
template <class Indices, class Work>
void with_where(bool as_segments, const Indices& given, const Work& work) {
  as_segments ? work(cuprim::segments(given)) : work(given);
}

}  // namespace

extern "C" int gpu_count() { return cuprim::gpu_count(); }

extern "C" void variance(bool on_gpu, bool as_segments, cuprim::host_span<int> indices,
                         cuprim::host_span<double> values, cuprim::host_span<double> out,
                         int ddof) {
  const auto work = [&](const auto& ex, auto given, auto in, auto to) {
    with_where(as_segments, given, [&](const auto& where) {
      cuprim::aggregate(ex, where, cuprim::agg::variance(in, to, ddof));
    });
  };
  run_on(on_gpu, work, indices, values, out);
}

/// Sets `out` to the logsumexps, and then `values` to their softmaxes.
extern "C" void exponentials(bool on_gpu, bool as_segments, cuprim::host_span<int> indices,
                             cuprim::host_span<float> values, cuprim::host_span<float> out,
                             int width) {
  const auto work = [&](const auto& ex, auto given, auto in, auto to) {
    const auto items = cuprim::rows(in, width);
    const auto bins = cuprim::rows(to, width);
    with_where(as_segments, given, [&](const auto& where) {
      cuprim::aggregate(ex, where, cuprim::agg::logsumexp(items, bins), cuprim::skip_invalid);
      cuprim::scatter_softmax(ex, where, bins.size(), items, items, cuprim::skip_invalid);
    });
  };
  run_on(on_gpu, work, indices, values, out);
}

/// `x` is binned by edges, and `y` evenly from 0 to 1.
extern "C" void histogram2d(bool on_gpu, cuprim::host_span<float> x,
                            cuprim::host_span<double> edges, cuprim::host_span<float> y,
                            cuprim::host_span<std::int64_t> counts) {
  const auto work = [&](const auto& ex, auto xs, auto limits, auto ys, auto to) {
    const std::size_t columns = to.size() / (limits.size() - 1);
    cuprim::bincount(
        ex, cuprim::crossed(cuprim::binned(xs, limits), cuprim::binned(ys, 0, 1, columns)), to);
  };
  run_on(on_gpu, work, x, edges, y, counts);
}
