// Eight host threads run a seeded mix of algorithms, types, sizes, offsets and invalid indices.
#include <malloc.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/trials.hpp"

namespace {

/// One random trial. An invalid index must be reported to this executor, and nothing else may be.
template <class Executor>
void run_random_trial(const Executor& ex, std::mt19937_64& random, double max_bits) {
  const auto size = [&] {
    return static_cast<std::size_t>(
        std::exp2(std::uniform_real_distribution<>(0, max_bits)(random)));
  };
  test::trial_shape shape{test::patterns[random() % std::size(test::patterns)], size(), size(),
                          random() % 4};
  if (random() % 3 == 0) shape.invalid_at = random() % shape.count;
  const auto trial = test::trial_of(static_cast<int>(random() % test::trial_kinds), ex, shape);
  INFO(trial.name, " of ", shape.count, " into ", shape.bins, ", pattern ", shape.kind);

  std::optional<std::size_t> reported;
  try {
    trial.run(ex);
    ex.sync();
  } catch (const cuprim::index_error& error) {
    reported = error.position();
  }
  CHECK((reported == (trial.reports_invalid ? shape.invalid_at : std::nullopt)));
  CHECK_NO_FAULT(trial.difference_after(1));
}

template <class Work>
void on_eight_threads(Work work) {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (unsigned seed = 0; seed < 8; ++seed) {
    threads.emplace_back([=] {
      std::mt19937_64 random(seed);
      CHECK_NOTHROW(work(random));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

CPU_TEST("eight threads share the cpu") {
  on_eight_threads([](std::mt19937_64& random) {
    for (int i = 0; i < 40; ++i) run_random_trial(cuprim::cpu{3}, random, i % 8 == 0 ? 19 : 12);
  });
}

#ifdef __CUDACC__
GPU_TEST("heavy: eight threads share the GPU for a minute, and its memory use stays flat") {
  // Accounts for all the GPU memory in use, whatever other programs do with the card.
  struct shared_resource {
    void* allocate(std::size_t bytes, cudaStream_t stream) {
      void* const memory = pool.allocate(bytes, stream);
      held += bytes;
      return memory;
    }
    void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) {
      pool.deallocate(memory, bytes, stream);
      held -= bytes;
    }

    cuprim::resource_ref pool = cuprim::gpu{}.resource();
    std::atomic<std::size_t> held{0};
  } resource;

  std::size_t settled_heap = 0;
  for (unsigned round = 0; round < 6; ++round) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    on_eight_threads([&](std::mt19937_64& random) {
      random.seed(random() + round);
      const cuprim::stream stream;
      const cuprim::gpu gpu{stream, resource};
      while (std::chrono::steady_clock::now() < end) {
        for (int i = 0; i < 3; ++i) run_random_trial(gpu, random, 23);
        run_random_trial(cuprim::staged{resource}, random, 23);
      }
      gpu.sync();
    });
    CHECK(resource.held == 0);
    // The first rounds load kernels and pin chunks.
    const std::size_t heap = mallinfo2().uordblks;
    if (round < 2) settled_heap = heap;
    CHECK(heap <= settled_heap + (std::size_t{16} << 20U));
  }
}
#endif
