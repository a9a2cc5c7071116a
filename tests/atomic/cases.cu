// Particular uses of the atomics, and the faults that they are known to invite.
#include <cmath>
#include <thread>

#include "support/test.hpp"

#ifdef __CUDACC__
#include <cuda/std/complex>
#endif

namespace {

struct alignas(8) tally {
  std::uint8_t calls;  // followed by padding
  std::int32_t sum;
};

struct message {
  int payload[8];
  unsigned flag;
};

/// Half of a message-passing test. `Rmw` publishes and polls with read-modify-writes.
template <bool Rmw>
CUPRIM_HOST_DEVICE void send(message& box, int value) {
  for (int& word : box.payload) word = value;
  if constexpr (Rmw) {
    cuprim::atomic_add(&box.flag, 1, cuprim::order::release);
  } else {
    cuprim::atomic_store(&box.flag, 1, cuprim::order::release);
  }
}

template <bool Rmw>
CUPRIM_HOST_DEVICE bool receive(message& box, int value) {
  while ((Rmw ? cuprim::atomic_max(&box.flag, 0, cuprim::order::acquire)
              : cuprim::atomic_load(&box.flag, cuprim::order::acquire)) == 0) {
  }
  bool whole = true;
  for (const int word : box.payload) whole = whole && word == value;
  return whole;
}

constexpr int message_count = 20'000;

template <bool Rmw>
void pass_messages(const cuprim::cpu& /*ex*/) {
  std::vector<message> boxes(message_count);
  std::thread sender([&] {
    for (int i = 0; i < message_count; ++i) send<Rmw>(boxes[i], i + 1);
  });
  int whole = 0;
  for (int i = 0; i < message_count; ++i) whole += receive<Rmw>(boxes[i], i + 1) ? 1 : 0;
  sender.join();
  CHECK(whole == message_count);
}

#ifdef __CUDACC__
/// Boxes share cache lines, so reading one leaves a stale copy of the next in the receiver's L1.
template <bool Rmw>
__global__ void relay(message* boxes, int* whole) {
  for (int i = 0; i < message_count; ++i) {
    if (blockIdx.x == 0) {
      send<Rmw>(boxes[i], i + 1);
    } else if (receive<Rmw>(boxes[i], i + 1)) {
      ++*whole;
    }
  }
}

template <bool Rmw>
void pass_messages(const cuprim::gpu& ex) {
  cuprim::device_buffer<message> boxes(ex, message_count, message{});
  cuprim::device_buffer<int> whole(ex, 1, 0);
  cuprim::launch(ex, {2, 1}, relay<Rmw>, boxes.data(), whole.data());
  CHECK(whole.to_host()[0] == message_count);
}
#endif

}  // namespace

EXECUTOR_TEST("heavy: release and acquire pass a message") {
  pass_messages<false>(ex);
  pass_messages<true>(ex);
}

EXECUTOR_TEST("float max from a negative cell, and NaN among racing values") {
  auto cells = test::put<float>(ex, {-1, 5, 5, -NAN, NAN});
  float* const p = cells.data();
  cuprim::for_each_index(ex, 300'000, [p] CUPRIM_HOST_DEVICE(std::size_t i) {
    const auto x = static_cast<float>(i % 512);
    const float with_nan = i == 100'001 ? -NAN : x - 100;
    cuprim::atomic_max(p, x);
    cuprim::atomic_max(p + 1, with_nan);
    cuprim::atomic_min(p + 2, -with_nan);
    cuprim::atomic_fmax(p + 3, with_nan);
    cuprim::atomic_fmin(p + 4, with_nan);
  });
  const std::vector<float> got = test::get(cells);
  CHECK(got[0] == 511);
  CHECK(std::isnan(got[1]));
  CHECK(std::isnan(got[2]));
  CHECK(got[3] == 411);
  CHECK(got[4] == -100);
}

EXECUTOR_TEST("a retry loop ends on a cell that holds NaN, and on one with padding") {
  auto cell = test::put<double>(ex, {NAN});
  std::vector<tally> start(1);
  std::memset(start.data(), 0xff, sizeof(tally));
  auto totals = test::put(ex, start);
  double* const p = cell.data();
  tally* const t = totals.data();
  cuprim::for_each_index(ex, 1001, [p, t] CUPRIM_HOST_DEVICE(std::size_t) {
    cuprim::atomic_update(p, [](double x) { return x + 1; });
    cuprim::atomic_update(
        t, [](tally x) { return tally{static_cast<std::uint8_t>(x.calls + 1), x.sum + 2}; });
  });
  CHECK(std::isnan(test::get(cell)[0]));
  CHECK(test::get(totals)[0].calls == 1000 % 256);
  CHECK(test::get(totals)[0].sum == 2001);
}

EXECUTOR_TEST("a byte's neighbours are untouched, to the end of the buffer") {
  for (std::size_t place = 0; place < 5; ++place) {
    std::vector<std::int8_t> expected{0x11, 0x22, 0x33, 0x44, 0x55};
    auto bytes = test::put(ex, expected);
    std::int8_t* const p = bytes.data() + place;
    cuprim::for_each_index(ex, 1, [p] CUPRIM_HOST_DEVICE(std::size_t) {
      cuprim::atomic_cas(p, *p, -1);
      cuprim::atomic_add(p, 2);  // carries
      cuprim::atomic_min(p, -7);
    });
    expected[place] = -7;
    CHECK_SAME(test::get(bytes), expected);
  }
}

#ifdef __CUDACC__
GPU_TEST("complex numbers multiply whole") {
  using complex = cuda::std::complex<float>;
  const cuprim::gpu gpu;
  cuprim::device_buffer<complex> cell(gpu, 1, complex(2, 3));
  cuprim::for_each_index(gpu, 1001, [p = cell.data()] __device__(std::size_t) {
    cuprim::atomic_mul(p, complex(0, 1));
  });
  CHECK_SAME(cell.to_host(), {complex(-3, 2)});
}
#endif

EXECUTOR_TEST("atomics take pointers to volatile") {
  auto cells = test::put<int>(ex, {0, 0, 5, 0});
  volatile int* const p = cells.data();
  cuprim::for_each_index(ex, 100, [p] CUPRIM_HOST_DEVICE(std::size_t i) {
    cuprim::atomic_max(p, static_cast<int>(i));
    cuprim::atomic_inc(p + 1);
    cuprim::atomic_cas(p + 2, 5, 6);
    cuprim::atomic_store(p + 3, cuprim::atomic_load(static_cast<const volatile int*>(p + 2)));
  });
  CHECK_SAME(test::get(cells), {99, 100, 6, 6});
}
