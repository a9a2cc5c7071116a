// The program that compile_time.sh compiles.
#ifdef WITH_THRUST
#include <thrust/device_vector.h>
#include <thrust/transform.h>

float doubled() {
  thrust::device_vector<float> items(1000, 1);
  thrust::transform(items.begin(), items.end(), items.begin(),
                    [] __device__(float x) { return 2 * x; });
  return items[0];
}
#else
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic.hpp>
#include <cuprim/runtime.hpp>

float doubled() {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> items(gpu, 1000, 1);
  cuprim::transform(gpu, items, items, [] __device__(float x) { return 2 * x; });
  return items.to_host()[0];
}
#endif
