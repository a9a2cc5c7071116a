// atomic.hpp and bits.hpp build with -fno-exceptions.
#include <cuprim/atomic.hpp>
#include <cuprim/bits.hpp>

CUPRIM_HOST_DEVICE float add_to_tail(cuprim::universal_span<float> all,
                                     cuprim::exact_sums_view<float> sums) {
  sums.subspan(1).add(0, 1);
  return cuprim::atomic_add(all.subspan(1).data(), cuprim::bit_cast<float>(1));
}
