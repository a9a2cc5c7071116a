#include <cfloat>

#include "support/exact_reference.hpp"
#include "support/test.hpp"

namespace {

/// Long segments among runs of short and of empty ones.
std::vector<int> mixed_offsets(std::size_t count) {
  std::mt19937 random(1);
  std::vector<int> offsets{3};
  while (offsets.back() < static_cast<int>(count)) {
    const unsigned phase = offsets.size() / 1000 % 3;
    const std::size_t length = offsets.size() % 1777 == 0 ? 150'000 : random() % (1 + 20 * phase);
    offsets.push_back(static_cast<int>(std::min(offsets.back() + length, count)));
  }
  return offsets;
}

template <class Executor>
std::vector<float> segment_sums(const Executor& ex, const std::vector<int>& offsets,
                                const std::vector<float>& values) {
  auto out = test::put(ex, std::vector<float>(offsets.size() - 1));
  const auto ends = test::put(ex, offsets);
  cuprim::scatter_add(ex, cuprim::segments(ends), test::put(ex, values), out);
  return test::get(out);
}

}  // namespace

EXECUTOR_TEST("plain sums of segments repeat their bits") {
  const auto values = test::normal_values<float>(600'000);
  const std::vector<int> offsets = mixed_offsets(values.size());
  const std::vector<float> first = segment_sums(ex, offsets, values);
  for (int run = 1; run <= 5; ++run) {
    if constexpr (test::is_gpu<Executor>) {
      CHECK_SAME(segment_sums(ex, offsets, values), first);
    } else {
      CHECK_SAME(segment_sums(cuprim::cpu{run}, offsets, values), first);
    }
  }
}

EXECUTOR_TEST("exact sums of long segments of any range, and of those that then cancel") {
  auto values = test::any_finite<float>(200'000);
  const std::vector<int> offsets{0, 512, 1025, 1025, 150'000, 150'513, 200'000};
  std::vector<int> indices;
  for (int bin = 0; bin < 6; ++bin) indices.resize(offsets[bin + 1], bin);
  const std::vector<float> start{1, 2, 3, 4, FLT_MAX, 6};
  const auto ends = test::put(ex, offsets);
  const auto check = [&] {
    auto out = test::put(ex, start);
    cuprim::scatter_add_exact(ex, cuprim::segments(ends), test::put(ex, values), out);
    CHECK_SAME(test::get(out), test::exact_scatter(start, indices, values));
  };
  check();
  for (float& value : values) value = std::ldexp(value, -20);  // so that no sum overflows
  check();
  for (int bin = 0; bin < 6; ++bin) {
    for (int i = offsets[bin] + 1, j = offsets[bin + 1] - 1; i < j; ++i, --j)
      values[j] = -values[i];
    if (offsets[bin] != offsets[bin + 1]) values[offsets[bin]] = 0.25F;
  }
  check();
}

EXECUTOR_TEST("exact sums of segments give zeros and infinities their signs") {
  const float huge = INFINITY;
  const std::vector<float> values{1,  -1,      1,       0x1p-80F, -1, -0x1p-80F,
                                  -3, FLT_MAX, FLT_MAX, -huge,    1,  0x1p-149F};
  const auto ends = test::put<int>(ex, {0, 2, 6, 7, 9, 11, 12});
  auto out = test::put<float>(ex, {-0.0F, -0.0F, 3, 0, 0, 0x1p-149F});
  cuprim::scatter_add_exact(ex, cuprim::segments(ends), test::put(ex, values), out);
  const std::vector<float> sums = test::get(out);
  CHECK_SAME(sums, {-0.0F, -0.0F, 0, huge, -huge, 0x1p-148F});
  CHECK((std::signbit(sums[0]) && std::signbit(sums[1]) && !std::signbit(sums[2])));
}

EXECUTOR_TEST("exact sums of segments break a tie by a term at any distance below") {
  // Each segment is a tie that its smallest term must break, with that term at any distance below.
  std::vector<float> values;
  std::vector<int> indices;
  std::vector<int> offsets{0};
  for (int gap = 0; gap < 220; ++gap) {
    for (const float sign : {1.0F, -1.0F}) {
      const float big = 0x1p100F;
      for (const float term :
           {big, 0x1p76F, sign * std::ldexp(0x1.fffffep75F, -gap), 3 * big, -3 * big})
        values.push_back(term);
      indices.resize(values.size(), static_cast<int>(offsets.size()) - 1);
      offsets.push_back(static_cast<int>(values.size()));
    }
  }
  const std::vector<float> start(offsets.size() - 1);
  auto out = test::put(ex, start);
  const auto ends = test::put(ex, offsets);
  cuprim::scatter_add_exact(ex, cuprim::segments(ends), test::put(ex, values), out);
  CHECK_SAME(test::get(out), test::exact_scatter(start, indices, values));
}

EXECUTOR_TEST("segments serve several aggregates, and counts alone") {
  const auto offsets = test::put<int>(ex, {1, 3, 3, 4});
  const auto values = test::put<float>(ex, {9, 1, 2, 5, 9});
  auto sums = test::put<float>(ex, {10, 10, 10});
  auto counts = test::put<int>(ex, {0, 0, 0});
  cuprim::aggregate(ex, cuprim::segments(offsets), cuprim::agg::count(counts),
                    cuprim::agg::sum(values, sums));
  cuprim::bincount(ex, cuprim::segments(offsets), counts);
  CHECK_SAME(test::get(sums), {13, 10, 15});
  CHECK_SAME(test::get(counts), {4, 0, 2});

  cuprim::exact_sums<float> kept(ex, 3);
  kept.add(cuprim::segments(offsets), values);
  kept.round_to(sums);
  CHECK_SAME(test::get(sums), {3, 0, 5});
}

EXECUTOR_TEST("a bad offset is named, and only the bins before it get their items") {
  const auto values = test::put<float>(ex, {1, 2, 3, 4});
  const auto fault_of = [&](const std::vector<int>& given, const std::vector<float>& expected) {
    const auto offsets = test::put(ex, given);
    auto out = test::put<float>(ex, {0, 0, 0});
    std::string message = test::message_of<cuprim::index_error>([&] {
      cuprim::scatter_add(ex, cuprim::segments(offsets), values, out);
      ex.sync();
    });
    CHECK_SAME(test::get(out), expected);
    const auto despite_skipping = [&](auto call) {
      CHECK(test::message_of<cuprim::index_error>(
                [&] { call(cuprim::segments(offsets)), ex.sync(); }) == message);
    };
    cuprim::exact_sums<float> kept(ex, 3);
    auto items = test::put<float>(ex, {0, 0, 0, 0});
    despite_skipping(
        [&](auto where) { cuprim::scatter_add(ex, where, values, out, cuprim::skip_invalid); });
    despite_skipping(
        [&](auto where) { cuprim::gather(ex, where, out, items, cuprim::skip_invalid); });
    despite_skipping([&](auto where) { kept.add(where, values, cuprim::skip_invalid); });
    return message;
  };
  CHECK(fault_of({0, 2, 1, 4}, {3, 0, 0}) ==
        "offset 1 at position 2 falls below the one before it");
  CHECK(fault_of({0, 1, 5, 4}, {1, 0, 0}) == "offset 5 at position 2 is outside [0, 4]");
  CHECK(fault_of({-1, 1, 2, 4}, {0, 0, 0}) == "offset -1 at position 0 is outside [0, 4]");
}

EXECUTOR_TEST("segments check their arguments") {
  auto floats = test::put<float>(ex, {1, 2, 3});
  auto offsets = test::put<int>(ex, {0, 1, 2});
  const auto fault_of = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  CHECK_CONTAINS(fault_of([&] { cuprim::segments(test::part(offsets, 0, 0)); }), "no offsets");
  CHECK_CONTAINS(fault_of([&] {
                   cuprim::scatter_add(ex, cuprim::segments(offsets), test::part(floats, 0, 2),
                                       test::part(floats, 2, 1));
                 }),
                 "the offsets are for 2 bins, and there are 1");
  CHECK_CONTAINS(
      fault_of([&] { cuprim::bincount(ex, cuprim::segments(offsets), test::part(offsets, 1, 2)); }),
      "overlaps the offsets");
}
