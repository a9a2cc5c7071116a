// Exact scatters by blocks that own their bins: each way of getting shares, and each wrong guess.
#include <limits>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/hostile_memory.hpp"
#include "support/indices.hpp"
#include "support/planning.hpp"

namespace {

/// Checks an exact scatter on a small chip, in memory that is never zero. Returns the strategies.
template <class T>
std::string owned_sums(const std::vector<int>& indices, const std::vector<T>& values,
                       const std::vector<T>& start) {
  test::hostile_memory memory;
  const cuprim::gpu real;
  test::watched_gpu watched(cuprim::gpu{nullptr, memory}, {5, 64 * test::kib, test::mib});
  const std::size_t width = values.size() / indices.size();
  const auto keys = test::put(real, indices);
  const auto terms = test::put(real, values);
  auto out = test::put(real, start);
  if (width == 1) {
    cuprim::scatter_add_exact(watched.gpu, keys, terms, out, cuprim::skip_invalid);
  } else if constexpr (std::is_same_v<T, float>) {
    cuprim::scatter_add_exact(watched.gpu, keys, cuprim::rows(terms, width),
                              cuprim::rows(out, width), cuprim::skip_invalid);
  }
  const auto cells = test::tabulate<std::int64_t>(values.size(), [&](std::size_t i) {
    return indices[i / width] < 0 ? SIZE_MAX : indices[i / width] * width + i % width;
  });
  CHECK_SAME(out.to_host(), test::exact_scatter(start, cells, values));
  CHECK_NO_FAULT(memory.find_fault());
  return watched.strategies_run();
}

struct owner_shape {
  std::size_t terms;
  std::size_t cells;
};

/// A short input; few bins; a few tablefuls; buckets that fit a table; and buckets that take
/// several passes.
constexpr owner_shape owner_shapes[] = {{9'001, 3'001},  {70'001, 3},       {70'001, 900},
                                        {70'001, 3'501}, {150'001, 15'001}, {140'001, 2'000'003}};

template <class T>
void check_kinds_of_values(std::size_t width = 1) {
  std::size_t turn = 0;
  for (const owner_shape shape : owner_shapes) {
    const std::size_t cells = shape.cells;
    for (const test::pattern kind : test::patterns) {
      const std::size_t count = shape.terms / width;
      const std::size_t bins = (cells + width - 1) / width;
      INFO(count, " into ", bins, ", width ", width, ", pattern ", kind);
      const auto values = ++turn % 7 < 5
                              ? test::values_of<T>(test::value_kinds[turn % 7], count * width)
                              : test::any_finite<T>(count * width);
      const auto start = turn % 2 == 0 ? std::vector<T>(bins * width, T(-0.0))
                                       : test::normal_values<T>(bins * width);
      const bool is_moved = shape.terms > 65'536 && cells > (sizeof(T) == 8 ? 2000 : 5000) &&
                            kind != test::pattern::sorted;
      const std::string taken = owned_sums(test::make_indices(kind, count, bins), values, start);
      // Owners decline wide rows whose buckets would not fit a table.
      if (width < 12 || cells < 1'000'000) CHECK(taken == (is_moved ? "buckets" : "owners"));
    }
  }
}

/// Each of these stands alone among ones, where no sample finds it.
template <class T>
void check_wrong_guesses() {
  using limits = std::numeric_limits<T>;
  for (const owner_shape shape : owner_shapes) {
    const std::size_t cells = shape.cells;
    const std::size_t count = shape.terms;
    const auto sorted = test::make_indices(test::pattern::sorted, count, cells);
    const std::vector<T> start(cells);
    for (const std::size_t place : {std::size_t{1}, count / 2 + 1, count - 2}) {
      INFO(count, " into ", cells, ", at ", place);
      std::vector<T> values(count, 1);
      for (const T odd :
           {limits::denorm_min(), -limits::max(), limits::infinity(), limits::quiet_NaN()}) {
        values[place] = odd;
        if (cells < 5000 || place == 1) owned_sums(sorted, values, start);
      }
      values[place] = 1;
      for (const int bin : {-1, 0, static_cast<int>(cells) - 1}) {
        auto indices = sorted;
        indices[place] = bin;
        if (cells < 50'000) owned_sums(indices, values, start);
      }
    }
  }
  // The output's own values lie beyond every term's limbs, and no term is anything but zero.
  const auto indices = test::make_indices(test::pattern::uniform, 9000, 3000);
  owned_sums(indices, std::vector<T>(9000, 1), test::any_finite<T>(3000));
  owned_sums(indices, std::vector<T>(9000), test::any_finite<T>(3000));
}

/// The longest digits that a value has, at every place in a limb, and then at the top of the range.
template <class T>
void check_table_carries() {
  using limits = std::numeric_limits<T>;
  for (const std::size_t count : {60'000, 200'000}) {
    const auto indices =
        test::tabulate<int>(count, [&](std::size_t i) { return i % 16 == 0 ? 1 : 0; });
    const auto of_size = [&](T size) {
      // The sums grow, and then cancel all but one term.
      auto values =
          test::tabulate<T>(count, [&](std::size_t i) { return i < count / 2 ? size : -size; });
      values.back() = 0;
      owned_sums(indices, values, {0, 0});
    };
    for (int exponent = -16; exponent <= 16; ++exponent)
      of_size(std::ldexp(2 - limits::epsilon(), exponent));
    of_size(limits::max());
    of_size(-limits::denorm_min());
  }
}

}  // namespace

GPU_TEST("heavy: owners give the exact sum of any kind of values, however they get their shares") {
  check_kinds_of_values<float>();
  check_kinds_of_values<double>();
  check_kinds_of_values<__half>();
}

GPU_TEST("heavy: owners take rows of any width") {
  for (const std::size_t width : {2, 3, 7, 33}) check_kinds_of_values<float>(width);
}

GPU_TEST("owners take a few rows that are too wide for one block in strips") {
  for (const std::size_t width : {65, 159, 320}) {
    for (const std::size_t bins : {1, 11}) {
      INFO(bins, " bins, width ", width);
      auto indices = test::make_indices(test::pattern::uniform, 300, bins);
      indices[17] = -1;
      CHECK(owned_sums(indices, test::any_finite<float>(300 * width),
                       test::normal_values<float>(bins * width)) == "owners");
    }
  }
}

GPU_TEST("heavy: a term or an index that a block's sample missed is added once") {
  check_wrong_guesses<float>();
  check_wrong_guesses<double>();
}

GPU_TEST("carries cross every limb of a table") {
  check_table_carries<float>();
  check_table_carries<double>();
}

GPU_TEST("owners report an invalid index wherever it is") {
  const test::watched_gpu watched(cuprim::gpu{}, {5, 64 * test::kib, test::mib});
  const cuprim::gpu& gpu = watched.gpu;
  for (const owner_shape shape : owner_shapes) {
    const std::size_t cells = shape.cells;
    const std::size_t count = shape.terms;
    const cuprim::device_buffer<float> values(gpu, count, 1);
    cuprim::device_buffer<float> out(gpu, cells, 0);
    for (const std::size_t place : {std::size_t{0}, count / 3, count - 1}) {
      auto indices = test::make_indices(test::pattern::sorted, count, cells);
      indices[place] = static_cast<int>(cells);
      cuprim::scatter_add_exact(gpu, test::put(gpu, indices), values, out);
      CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { gpu.sync(); }),
                     "position " + std::to_string(place) + " ");
    }
  }
}

GPU_TEST("a graph finds its shares again at each replay") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  constexpr std::size_t count = 200'000;
  const std::vector<double> start(50'000, 1);
  cuprim::device_buffer<int> keys(gpu, count);
  cuprim::device_buffer<double> terms(gpu, count);
  auto out = test::put(gpu, start);
  const test::graph graph(gpu, [&] { cuprim::scatter_add_exact(gpu, keys, terms, out); });
  for (const test::pattern kind : test::patterns) {
    const auto indices = test::make_indices(kind, count, start.size());
    const auto values =
        test::values_of<double>(test::value_kinds[static_cast<int>(kind) % 5], count);
    cuprim::copy(gpu, indices, keys);
    cuprim::copy(gpu, values, terms);
    cuprim::copy(gpu, start, out);
    graph.replay();
    CHECK_SAME(out.to_host(), test::exact_scatter(start, indices, values));
  }
}
