#include "support/test.hpp"

namespace {

/// The sum of each item by itself.
template <class T, class Executor, class Values>
std::vector<T> items_as(const Executor& ex, const Values& values) {
  const auto offsets =
      test::put(ex, test::tabulate<int>(values.size() + 1, [](std::size_t i) { return i; }));
  auto out = test::put(ex, std::vector<T>(values.size()));
  cuprim::scatter_add(ex, cuprim::segments(offsets), values, out, cuprim::skip_invalid);
  return test::get(out);
}

}  // namespace

EXECUTOR_TEST("weights multiply in the widest float among theirs, the items' and the output's") {
  const auto floats = test::put<float>(ex, {1 + 0x1p-12F, 0x1p-100F, 0x1p-40F});
  const auto squares = cuprim::weighted(floats, floats);
  CHECK_SAME(items_as<float>(ex, squares), {1 + 0x1p-11F, 0, 0x1p-80F});
  CHECK_SAME(items_as<double>(ex, squares), {1 + 0x1p-11 + 0x1p-24, 0x1p-200, 0x1p-80});
  const auto ints = test::put<int>(ex, {-100'000, 3});
  CHECK_SAME(items_as<double>(ex, cuprim::weighted(ints, ints)), {1e10, 9});
}

EXECUTOR_TEST("a product is rounded before it is added") {
  const auto offsets = test::put<int>(ex, {0, 2});
  const auto weights = test::put<double>(ex, {-1, 1 + 0x1p-30});
  const auto items = test::put<double>(ex, {1 + 0x1p-29, 1 + 0x1p-30});
  auto out = test::put<double>(ex, {0});
  cuprim::scatter_add(ex, cuprim::segments(offsets), cuprim::weighted(weights, items), out);
  CHECK_SAME(test::get(out), {0});
}

EXECUTOR_TEST("gathers nest, and a bad index at any depth leaves its item out") {
  const auto outer = test::put<int>(ex, {2, 0, 7, 1});
  const auto inner = test::put<int>(ex, {1, -5, 0});
  const auto table = test::put<float>(ex, {10, 20});
  const auto both = cuprim::gathered(cuprim::gathered(outer, inner), table);
  CHECK_SAME(items_as<float>(ex, both), {10, 20, 0, 0});
  const auto deep = cuprim::gathered(outer, cuprim::gathered(inner, table));
  CHECK_SAME(items_as<float>(ex, deep), {10, 20, 0, 0});

  const auto last = test::put<int>(ex, {3, 4});
  auto out = test::put<float>(ex, {0});
  CHECK(test::message_of<cuprim::index_error>([&] {
          cuprim::scatter_add(ex, cuprim::segments(last), deep, out);
          ex.sync();
        }) == "gathered index -5 at position 1 is outside [0, 2)");
}

EXECUTOR_TEST("vectors are gathered and weighted by their components") {
  const auto offsets = test::put<int>(ex, {0, 3});
  const auto indices = test::put<int>(ex, {1, 9, 0});
  const auto weights = test::put<float>(ex, {2, 5, -1});
  const auto table = test::put<float3>(ex, {{1, 2, 3}, {10, 20, 30}});
  auto out = test::put<float3>(ex, {{}});
  cuprim::scatter_mean(ex, cuprim::segments(offsets),
                       cuprim::weighted(weights, cuprim::gathered(indices, table)), out,
                       cuprim::skip_invalid);
  CHECK_SAME(test::get(out), {{9.5, 19, 28.5}});
}

CPU_TEST("a bad gathered index is reported beside samples that are skipped quietly") {
  const std::vector<float> samples{-1, 0.5, 1.5, 1.5};
  const std::vector<int> indices{0, 0, 2, 1};
  const std::vector<float> table{10, 20};
  std::vector<float> sums(2);
  std::vector<int> counts(2);
  CHECK(test::message_of<cuprim::index_error>([&] {
          cuprim::aggregate(cuprim::cpu{}, cuprim::binned(samples, 0, 2, 2),
                            cuprim::agg::sum(cuprim::gathered(indices, table), sums),
                            cuprim::agg::count(counts));
        }) == "gathered index 2 at position 2 is outside [0, 2)");
  CHECK_SAME(sums, {10, 20});
  CHECK_SAME(counts, {1, 2});
}

CPU_TEST("gathered and weighted values are checked as any others are") {
  std::vector<float> floats{1, 2};
  const std::vector<int> indices{0, 1};
  const auto fault_of = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  CHECK_CONTAINS(fault_of([&] { cuprim::weighted(floats, cuprim::rows(floats, 2)); }),
                 "weights has 2 elements, items has 1");
  CHECK_CONTAINS(fault_of([&] {
                   cuprim::scatter_add(cuprim::cpu{}, indices, cuprim::gathered(indices, floats),
                                       floats);
                 }),
                 "the output overlaps the values");
}
