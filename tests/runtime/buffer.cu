#include <array>
#include <thread>
#include <utility>

#include "support/gpu_tools.hpp"
#include "support/test.hpp"

static_assert(!std::is_copy_constructible_v<cuprim::device_buffer<int>>);
static_assert(std::is_nothrow_move_assignable_v<cuprim::device_buffer<int>>);
static_assert(!std::is_constructible_v<cuprim::gpu, cuprim::stream>, "a temporary stream");

namespace {

template <template <class> class Buffer>
void check_buffer() {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  for (const std::size_t size : {0, 1, 5, 16385, 100'003}) {
    CHECK_SAME(Buffer<double>(gpu, size, 0.1).to_host(), std::vector<double>(size, 0.1));
    CHECK_SAME(Buffer<int>(gpu, size, -1).to_host(), std::vector<int>(size, -1));
    using triple = std::array<char, 3>;
    CHECK_SAME(Buffer<triple>(gpu, size, {1, 1, 2}).to_host(),
               std::vector<triple>(size, {1, 1, 2}));
  }
  CHECK_SAME(Buffer<bool>(gpu, {true, false}).to_host(), {true, false});

  Buffer<int> first(gpu, std::array<int, 4>{1, 2, 3, 4});
  const Buffer<int> copy = first.clone();
  cuprim::fill(gpu, first.subspan(1, 2), 0);
  CHECK_SAME(first.to_host(), {1, 0, 0, 4});
  CHECK_SAME(copy.to_host(), {1, 2, 3, 4});
  CHECK_THROWS_AS(static_cast<void>(first.subspan(3, 2)), cuprim::argument_error);

  const int* const data = first.data();
  Buffer<int> second(gpu, 9);
  second = std::move(first);
  CHECK(second.data() == data);
  CHECK(second.size() == 4);
  CHECK(first.empty());  // NOLINT(bugprone-use-after-move)
  CHECK_THROWS_AS(Buffer<int>(gpu, SIZE_MAX / 2), cuprim::argument_error);
}

}  // namespace

GPU_TEST("device buffers") { check_buffer<cuprim::device_buffer>(); }
GPU_TEST("pinned buffers") { check_buffer<cuprim::pinned_buffer>(); }
GPU_TEST("managed buffers") { check_buffer<cuprim::managed_buffer>(); }

GPU_TEST("pinned and managed buffers serve both executors") {
  const cuprim::gpu gpu;
  cuprim::pinned_buffer<int> pinned(gpu, 100);
  cuprim::managed_buffer<int> managed(gpu, 100);
  cuprim::iota(cuprim::cpu{}, pinned, 0);
  cuprim::transform(gpu, pinned, pinned, managed, cuprim::op::add{});
  gpu.sync();
  CHECK(managed[99] == 198);
}

GPU_TEST("copy goes in any direction, and checks its ranges") {
  const cuprim::gpu gpu;
  const std::vector<int> source{1, 2, 3};
  std::vector<int> back(3);
  cuprim::device_buffer<int> a(gpu, 3);
  cuprim::device_buffer<int> b(gpu, 4, 9);
  cuprim::copy(gpu, source, a);
  cuprim::copy(gpu, a, b.subspan(1));
  cuprim::copy(gpu, b.subspan(0, 3), back);
  CHECK_SAME(back, {9, 1, 2});
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>([&] { cuprim::copy(gpu, a, b); }),
                 "from has 3 elements, to has 4");
  CHECK_THROWS_AS(cuprim::copy(gpu, b.subspan(1), b.subspan(0, 3)), cuprim::argument_error);
  CHECK_SAME(b.to_host(), {9, 1, 2, 3});
}

GPU_TEST("an upload from a temporary does not race with the kernel after it") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  for (const std::size_t size : {100, 3'000'000}) {
    test::keep_busy(gpu);
    cuprim::device_buffer<int> from_vector(gpu, std::vector<int>(size, 20));
    const std::vector<int> reuses_the_memory(size, -1);
    const cuprim::device_buffer<int> from_pinned(gpu, cuprim::pinned_buffer<int>(gpu, size, 22));
    cuprim::transform(gpu, from_vector, from_pinned, from_vector, cuprim::op::add{});
    CHECK_SAME(from_vector.to_host(), std::vector<int>(size, 42));
  }
}

GPU_TEST("a failed allocation spoils nothing") {
  const cuprim::gpu gpu;
  CHECK_CONTAINS(test::message_of<cuprim::out_of_memory>(
                     [&] { return cuprim::device_buffer<char>(gpu, std::size_t{1} << 50U); }),
                 "1125899906842624 bytes");
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK_SAME(cuprim::device_buffer<int>(gpu, 2, 7).to_host(), {7, 7});
}

GPU_TEST("buffers come from the resource, padded to a word") {
  test::counting_resource resource;
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream, resource};
  {
    const cuprim::device_buffer<char> five(gpu, 5);
    CHECK(resource.held == 8);
    resource.allowed = 0;
    CHECK_THROWS_AS(static_cast<void>(five.clone()), cuprim::out_of_memory);
  }
  CHECK(resource.live.empty());
}

GPU_TEST("a buffer freed on another thread is freed on its own device") {
  test::counting_resource resource;
  const cuprim::gpu gpu{nullptr, resource};
  const int other = cuprim::gpu_count() - 1;
  int current_after = -1;
  std::thread([&, buffer = cuprim::device_buffer<int>(gpu, 100)]() mutable {
    cudaSetDevice(other);
    static_cast<void>(cuprim::device_buffer<int>(std::move(buffer)));
    cudaGetDevice(&current_after);
  }).join();
  CHECK(resource.live.empty());
  CHECK(resource.freed_on == gpu.device());
  CHECK(current_after == other);
}

GPU_TEST("the default pool reuses memory, and works after a trim") {
  const cuprim::gpu gpu;
  gpu.trim();
  const auto address = [&] {
    return reinterpret_cast<std::uintptr_t>(cuprim::device_buffer<char>(gpu, 1 << 24).data());
  };
  const std::uintptr_t first = address();
  gpu.sync();
  CHECK(address() == first);
  gpu.trim();
  CHECK_SAME(cuprim::device_buffer<int>(gpu, 1, 3).to_host(), {3});
}
