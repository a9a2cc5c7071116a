// The whole scatter family against a serial reference, on cases that are drawn from a seed.
//
// CUPRIM_FUZZ_SEED=S runs the one case that a failure names. CUPRIM_FUZZ_SECONDS=T runs fresh cases
// for that long, as `cmake/dev.sh fuzz` does. With neither, a fixed set of cases runs.
#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>

#include "differential/problem.hpp"
#include "support/graph.hpp"
#include "support/hostile_memory.hpp"
#include "support/planning.hpp"
#include "support/test.hpp"

namespace differential {
namespace {

/// An array that starts `offset` elements into its allocation. With no `margin` it ends exactly
/// where that does, so that a sanitizer sees any access beyond it.
class placed_array {
 public:
  placed_array(const std::vector<number>& items, const number_type& type, std::size_t offset,
               std::size_t margin, bool on_gpu)
      : type_(type),
        first_(offset * type.bytes),
        size_(items.size()),
        on_gpu_(on_gpu),
        original_(first_ + items.size() * type.bytes + margin, 0x2a) {
    for (std::size_t i = 0; i < size_; ++i)
      type.store(&original_[first_ + i * type.bytes], items[i]);
    void* memory = nullptr;
    if (on_gpu) {
      CUPRIM_CHECK(cudaMalloc(&memory, original_.size()));
      memory_ = {memory, cudaFree};
    } else {
      memory_ = {std::malloc(original_.size()), std::free};
    }
    restore();
  }

  [[nodiscard]] raw_array raw(std::size_t stride) const {
    return {static_cast<char*>(memory_.get()) + first_, size_, stride};
  }

  void restore() const { move_bytes(memory_.get(), original_.data()); }

  [[nodiscard]] std::string change() const { return test::difference(bytes(), original_); }

  /// Checks that the bytes around the elements have not changed.
  [[nodiscard]] std::vector<number> elements() const {
    std::vector<char> now = bytes();
    auto items = test::tabulate<number>(
        size_, [&](std::size_t i) { return type_.load(&now[first_ + i * type_.bytes]); });
    std::copy_n(original_.data() + first_, size_ * type_.bytes, now.data() + first_);
    CHECK_SAME(now, original_);
    return items;
  }

 private:
  void move_bytes(void* to, const void* from) const {
    if (on_gpu_) {
      CUPRIM_CHECK(cudaMemcpy(to, from, original_.size(), cudaMemcpyDefault));
      CUPRIM_CHECK(cudaDeviceSynchronize());
    } else {
      std::copy_n(static_cast<const char*>(from), original_.size(), static_cast<char*>(to));
    }
  }

  [[nodiscard]] std::vector<char> bytes() const {
    std::vector<char> now(original_.size());
    move_bytes(now.data(), memory_.get());
    return now;
  }

  const number_type& type_;
  std::size_t first_;
  std::size_t size_;
  bool on_gpu_;
  std::vector<char> original_;
  std::shared_ptr<void> memory_;
};

/// Calls `run`, and checks that it reports an invalid index exactly if it should.
template <class Run>
void check_reporting(const problem& task, const raw_call& call, Run run) {
  const variant& algorithm = *task.algorithm;
  const bool reports = task.has_fault && (!call.skips_invalid || task.has_bad_offset) &&
                       !algorithm.index->is_float && algorithm.kind != effect::fresh_exact_sum &&
                       algorithm.kind != effect::fixed_sum && (algorithm.forms & quiet) == 0;
  try {
    run();
    CHECK_MESSAGE(!reports, "an invalid index was not reported");
  } catch (const cuprim::index_error& error) {
    REQUIRE_MESSAGE(reports, std::string(error.what()));
    const std::size_t at = error.position();
    const bool is_gathered = test::contains(error.what(), "gathered");
    const bool has_sources = is_gathered && (algorithm.forms & fused) != 0;
    CHECK(error.index() == (has_sources ? task.sources : task.given_indices).at(at));
    if (is_gathered || (algorithm.forms & in_segments) == 0) {
      CHECK(!task.is_valid(task.indices.at(at)));
    } else {
      CHECK((error.index() < (at == 0 ? 0 : task.given_indices[at - 1]) || error.index() < 0 ||
             static_cast<std::size_t>(error.index()) > task.indices.size()));
    }
  }
}

/// With a `chip`, the call plans for it and nothing is forced. Returns the strategies that ran.
std::string run_on_gpu(dice& random, const problem& task, const raw_call& call,
                       const placed_array& out, test::hostile_memory* memory,
                       const test::chip* chip) {
  const cuprim::stream stream;
  const cuprim::gpu real = memory != nullptr ? cuprim::gpu{stream, *memory} : cuprim::gpu{stream};
  auto limits = random.among({test::limits_of(real), test::t4.limits, test::rtx_4090.limits});
  // With few multiprocessors, a small case is a long input, and its blocks have enough to sample.
  if (random.one_in(2)) limits.multiprocessors = 1 + random.below(3);
  const std::size_t forced =
      chip != nullptr || random.one_in(2) ? 0 : random.below(std::size(test::strategy_names));
  test::watched_gpu watched(real, chip != nullptr ? chip->limits : limits,
                            static_cast<test::strategy>(forced));
  const cuprim::gpu& gpu = watched.gpu;
  const auto enqueue = [&] { task.algorithm->on_gpu(gpu, call); };
  if (chip != nullptr || !random.one_in(4) || (task.algorithm->forms & waits) != 0) {
    check_reporting(task, call, [&] { enqueue(), gpu.sync(); });
    return watched.strategies_run();
  }

  const test::graph graph(gpu, enqueue);
  for (int replay = 0; replay < 2; ++replay) {
    out.restore();
    check_reporting(task, call, [&] { graph.replay(), gpu.sync(); });
  }
  return watched.strategies_run();
}

/// A case for a `chip` runs on `gpu`, with all the memory that it wants. Returns the strategies
/// that ran.
std::string run_problem(dice& random, const problem& task, bool uses_gpu,
                        const test::chip* chip = nullptr) {
  const variant& algorithm = *task.algorithm;
  const bool staged =
      uses_gpu && chip == nullptr && random.one_in(5) && algorithm.on_staged != nullptr;
  const bool on_gpu = uses_gpu && !staged;
  INFO(task.description, std::string(staged ? ", on staged" : ""));

  const auto offset = [&] { return random.one_in(2) ? 0 : random.below(8); };
  const placed_array indices(task.given_indices, *algorithm.index, offset(), 0, on_gpu);
  const placed_array values(task.given_values, *algorithm.value, offset(), 0, on_gpu);
  const placed_array sources(task.sources, *type_of<int>(), offset(), 0, on_gpu);
  const placed_array weights(task.weights, *type_of<float>(), offset(), 0, on_gpu);
  const placed_array out(task.start, *algorithm.out, offset(), 16, on_gpu);
  const raw_call call{indices.raw(1),
                      values.raw(task.value_stride),
                      out.raw(task.out_stride),
                      task.bins,
                      task.width,
                      random.one_in(3),
                      sources.raw(1),
                      weights.raw(1),
                      task.heads};

  test::hostile_memory hostile;
  test::hostile_memory* const memory = chip != nullptr || random.one_in(3) ? nullptr : &hostile;
  if (random.one_in(4)) hostile.refused_request = random.below(4);
  if (random.one_in(4)) hostile.capacity = random.size(16, 27);
  std::string strategies;
  try {
    if (on_gpu) {
      strategies = run_on_gpu(random, task, call, out, memory, chip);
    } else if (staged) {
      const auto executor = memory != nullptr ? cuprim::staged{hostile} : cuprim::staged{};
      check_reporting(task, call, [&] { algorithm.on_staged(executor, call); });
    } else {
      if (memory != nullptr) hostile.serve_host();
      const cuprim::cpu executor{random.among({1, 2, 3, 8})};
      check_reporting(task, call, [&] { algorithm.on_cpu(executor, call); });
    }
    CHECK_NO_FAULT(find_fault(task, out.elements()));
  } catch (const cuprim::out_of_memory&) {
    CHECK(hostile.refusals != 0);
    CHECK_NO_FAULT(out.change());
  } catch (const std::exception& error) {
    FAIL(std::string(error.what()));
  }
  CHECK_NO_FAULT(hostile.find_fault());
  return strategies;
}

void run_case(std::uint64_t seed, bool uses_gpu) {
  INFO("CUPRIM_FUZZ_SEED=", seed, " replays this case");
  dice random(seed);
  // The seed's lowest digit is its size, so that a run can keep to small cases.
  const outline shape = draw_outline(random, 14 + static_cast<double>(seed % 10));
  run_problem(random, draw_problem(random, shape, true), uses_gpu);
}

/// Runs the variant of a name on each of `shapes`, as a real card would plan it. The smallest card
/// keeps the sizes within reach of the reference. Between them, the cases must take each strategy
/// in `expected`.
void reach_strategies(const std::string& name, std::vector<outline> shapes,
                      const std::vector<std::string>& expected) {
  const auto found = std::find_if(variants().begin(), variants().end(),
                                  [&](const variant& each) { return each.name == name; });
  REQUIRE_MESSAGE(found != variants().end(), name);
  dice random(name.size());
  std::string reached = " ";
  for (outline& shape : shapes) {
    shape.algorithm = &*found;
    reached += run_problem(random, draw_problem(random, shape, false), true, &test::t4) + " ";
  }
  INFO(name);
  for (const std::string& strategy : expected) CHECK_CONTAINS(reached, " " + strategy + " ");
}

std::optional<std::uint64_t> setting(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::optional(std::stoull(text)) : std::nullopt;
}

/// The fixed set has `cases`, each with arrays of up to 2^(14 + `size`) elements.
void run_cases(bool uses_gpu, std::uint64_t cases, std::uint64_t size) {
  if (const auto seed = setting("CUPRIM_FUZZ_SEED")) return run_case(*seed, uses_gpu);
  const auto seconds = setting("CUPRIM_FUZZ_SECONDS");
  if (!seconds) {
    for (std::uint64_t i = 0; i < cases; ++i) run_case(10 * i + size, uses_gpu);
    return;
  }
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(*seconds);
  std::uint64_t done = 0;
  for (std::uint64_t first = std::random_device()(); std::chrono::steady_clock::now() < end;
       ++done) {
    run_case(first * 100'000 + done, uses_gpu);
  }
  MESSAGE(done, " cases ran");
}

}  // namespace

CPU_TEST("the scatter family agrees with a serial reference on cpu") { run_cases(false, 1500, 6); }

GPU_TEST("the scatter family agrees with a serial reference on gpu and staged") {
  run_cases(true, 600, 3);
}

GPU_TEST("heavy: every kind of sum takes each of its strategies, unforced, and is right") {
  if (setting("CUPRIM_FUZZ_SECONDS") || setting("CUPRIM_FUZZ_SEED")) return;
  const auto elements = [](std::size_t two_tables) {
    return std::vector<outline>{{nullptr, pattern::uniform, 100'003, 200'000, 1},
                                {nullptr, pattern::skewed, 100'003, 200'000, 1},
                                {nullptr, pattern::uniform, 1'500'001, 300, 1},
                                {nullptr, pattern::cyclic, 900'001, 200'000, 1},
                                {nullptr, pattern::nearly_sorted, 1'500'001, 375'000, 1},
                                {nullptr, pattern::uniform, 1'500'001, two_tables, 1},
                                {nullptr, pattern::uniform, 4'200'001, 1'200'000, 1}};
  };
  const std::vector<std::string> of_words{"small_table", "table",   "periodic_flush",
                                          "passes",      "buckets", "direct"};
  const std::vector<std::string> of_limbs(of_words.begin(), of_words.end() - 1);
  reach_strategies("scatter_add, int32 indices, float32 into float32", elements(21'000), of_words);
  reach_strategies("scatter_add, int64 indices, float64 into float64", elements(11'000), of_words);
  reach_strategies("scatter_add, int32 indices, int64 into int64", elements(13'000), of_words);
  reach_strategies("fixed_sums, int32 indices, float32 into float32", elements(13'000), of_words);
  reach_strategies("exact_sums, int32 indices, float32 into float32", elements(2'200), of_limbs);
  const std::vector<outline> owned{{nullptr, pattern::uniform, 20'001, 30'000, 1},
                                   {nullptr, pattern::skewed, 900'001, 1'000, 1},
                                   {nullptr, pattern::sorted, 2'000'001, 1'500'000, 1},
                                   {nullptr, pattern::skewed, 2'000'001, 1'500'000, 1},
                                   {nullptr, pattern::uniform, 70'001, 2'000'000, 1}};
  for (const std::string types : {"float32 into float32", "float64 into float64"})
    reach_strategies("scatter_add_exact, int32 indices, " + types, owned,
                     {"owners", "buckets", "small_table"});

  const std::vector<outline> rows{{nullptr, pattern::uniform, 20'001, 100'000, 6},
                                  {nullptr, pattern::skewed, 200'001, 100, 6},
                                  {nullptr, pattern::uniform, 2'100'001, 900'000, 2},
                                  {nullptr, pattern::skewed, 45'001, 3'000, 128}};
  reach_strategies("scatter_add of rows, int32 indices, float32 into float32", rows,
                   {"direct", "table", "buckets", /* a sort, which has no blocks to name it */ ""});
  reach_strategies("scatter_add_exact of rows, int32 indices, float32 into float32", rows,
                   {"owners", "buckets", ""});
}

GPU_TEST("heavy: the scatter family agrees with a serial reference on long inputs") {
  if (!setting("CUPRIM_FUZZ_SECONDS")) run_cases(true, 200, 9);
}

}  // namespace differential
