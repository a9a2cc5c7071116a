// Every algorithm runs out of memory at each allocation, and replays from a graph.
#include "support/gpu_tools.hpp"
#include "support/trials.hpp"

namespace {

/// One keeps its totals in an array, and one in a hash table.
const test::trial_shape trial_shapes[] = {{test::pattern::skewed, 30'000, 500, 1},
                                          {test::pattern::uniform, 300, 100'000, 2}};

/// Fails the first allocation of `attempt`, then the second, and so on until none is left.
template <class Attempt, class Change>
void starve(test::counting_resource& resource, Attempt attempt, Change change) {
  for (std::size_t allowed = 0;; ++allowed) {
    CAPTURE(allowed);
    resource.allowed = allowed;
    try {
      return attempt();
    } catch (const cuprim::out_of_memory&) {
      CHECK_NO_FAULT(change());
      CHECK(resource.live.empty());
    }
  }
}

template <class Executor>
void starve_all(const Executor& home, const Executor& counted, test::counting_resource& resource) {
  for (int kind = 0; kind < test::trial_kinds; ++kind) {
    for (const test::trial_shape& shape : trial_shapes) {
      const auto trial = test::trial_of(kind, home, shape);
      CAPTURE(trial.name);
      starve(resource, [&] { trial.run(counted); }, [&] { return trial.difference_after(0); });
      CHECK_NO_FAULT(trial.difference_after(1));
      CHECK(resource.live.empty());
    }
  }

  const auto keys = test::put<int>(home, {1, 1});
  const auto terms = test::put<float>(home, {2, 3});
  auto out = test::put<float>(home, {9, 9});
  const auto sum = [&] {
    cuprim::exact_sums<float> sums(counted, 2);
    sums.add(keys, terms);
    sums.round_to(out);
  };
  starve(resource, sum, [&] { return test::difference(test::get(out), {9, 9}); });
  CHECK_SAME(test::get(out), {0, 5});
  CHECK(resource.refused > test::trial_kinds);
}

}  // namespace

GPU_TEST("out of memory at each allocation changes nothing, on gpu") {
  test::counting_resource resource;
  starve_all(cuprim::gpu{}, cuprim::gpu{nullptr, resource}, resource);
}

GPU_TEST("out of memory at each allocation changes nothing, on staged") {
  test::counting_resource resource;
  starve_all(cuprim::staged{}, cuprim::staged{resource}, resource);
}

GPU_TEST("every algorithm replays from a graph") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  for (int kind = 0; kind < test::trial_kinds; ++kind) {
    for (const test::trial_shape& shape : trial_shapes) {
      const auto trial = test::trial_of(kind, gpu, shape);
      CAPTURE(trial.name);
      const test::graph work(gpu, [&] { trial.run(gpu); });
      for (int replays = 0; replays < 3; ++replays) {
        CHECK_NO_FAULT(trial.difference_after(replays));
        work.replay();
      }
    }
  }
}

GPU_TEST("heavy: every algorithm replays a long input from a graph") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  for (int kind = 0; kind < test::trial_kinds; ++kind) {
    const auto trial = test::trial_of(kind, gpu, {test::pattern::uniform, 4'000'001, 150'000});
    CAPTURE(trial.name);
    const test::graph work(gpu, [&] { trial.run(gpu); });
    work.replay();
    work.replay();
    CHECK_NO_FAULT(trial.difference_after(2));
  }
}
