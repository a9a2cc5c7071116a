// Lets against_numpy.py call histogram through ctypes.
#include <cstdint>
#include <cuprim/cuprim.hpp>

namespace {

struct request {
  const void* samples;
  std::size_t count;
  double low;
  double high;
  cuprim::host_span<std::int64_t> counts;
  bool on_gpu;

  template <class Sample>
  void run() const {
    const cuprim::host_span in{static_cast<const Sample*>(samples), count};
    if (!on_gpu) return cuprim::histogram(cuprim::cpu{}, in, low, high, counts);
    const cuprim::gpu gpu;
    cuprim::device_buffer<std::int64_t> out(gpu, counts);
    cuprim::histogram(gpu, cuprim::device_buffer<Sample>(gpu, in), low, high, out);
    cuprim::copy(gpu, out, counts);
  }
};

}  // namespace

extern "C" int gpu_count() { return cuprim::gpu_count(); }

/// `type` is NumPy's one-letter code.
extern "C" void histogram(bool on_gpu, char type, const void* samples, std::size_t count,
                          double low, double high, std::int64_t* counts, std::size_t bins) {
  const request job{samples, count, low, high, {counts, bins}, on_gpu};
  if (type == 'b') job.run<std::int8_t>();
  if (type == 'I') job.run<std::uint32_t>();
  if (type == 'e') job.run<__half>();
  if (type == 'f') job.run<float>();
  if (type == 'd') job.run<double>();
}
