// Views of exact and fixed sums in the caller's memory, and `drain`.
#include <cfloat>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

static_assert(std::is_trivial_v<cuprim::exact_sums_view<float>>);
static_assert(std::is_trivial_v<cuprim::fixed_sums_view<double>>);
static_assert(cuprim::fixed_sums_view<float>::bytes(1000) == 8000);

namespace {

template <class View, class Executor>
auto workspace_for(const Executor& ex, std::size_t bins) {
  return test::put(ex, std::vector<std::uint64_t>(View::bytes(bins) / 8));
}

template <class Memory>
bool is_all_zero(const Memory& memory) {
  const auto words = test::get(memory);
  return words == std::vector<std::uint64_t>(words.size());
}

/// `Out` is a pointer or a view.
template <class Out, class T>
struct add_one_term {
  Out out;
  const int* indices;
  const T* terms;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    cuprim::atomic_add(out + indices[i], terms[i]);
  }
};

template <class Executor, class Out, class T>
void add_terms_to(const Executor& ex, Out out, const std::vector<int>& indices,
                  const std::vector<T>& terms) {
  const auto keys = test::put(ex, indices);
  const auto values = test::put(ex, terms);
  cuprim::for_each_index(ex, indices.size(), add_one_term<Out, T>{out, keys.data(), values.data()});
}

/// Twice, since a drain must leave the memory ready for more.
template <class T, class Out, class Executor>
void check_exact_drain(const Executor& ex) {
  constexpr std::size_t bins = 300;
  using view = cuprim::exact_sums_view<T>;
  auto memory = workspace_for<view>(ex, bins);
  const auto indices = test::make_indices(test::pattern::skewed, 4000, bins);
  const view sums(memory.data(), bins);
  auto expected = test::values_of<Out>(test::value_kind::twelve_decades, bins);
  auto out = test::put(ex, expected);
  for (const auto& terms : {test::values_of<T>(test::value_kind::probabilities, indices.size()),
                            test::any_finite<T>(indices.size())}) {
    add_terms_to(ex, sums, indices, terms);
    cuprim::drain(ex, sums, out);
    expected = test::exact_scatter(expected, indices, terms);
    CHECK_SAME(test::get(out), expected);
    CHECK(is_all_zero(memory));
  }
}

template <class T, class Out, class Executor>
void check_fixed_drain(const Executor& ex) {
  constexpr std::size_t bins = 2000;
  constexpr double limit = 8;  // its step is 2^-43
  using view = cuprim::fixed_sums_view<T>;
  auto memory = workspace_for<view>(ex, bins);
  const view sums(memory.data(), bins, limit);
  const auto indices = test::make_indices(test::pattern::uniform, 3000, bins);
  const auto terms = test::values_of<T>(test::value_kind::twelve_decades, indices.size());
  const auto rounded = test::tabulate<double>(terms.size(), [&](std::size_t i) {
    return std::rint(static_cast<double>(terms[i]) * 0x1p43) * 0x1p-43;
  });
  for (const auto& start : {test::values_of<Out>(test::value_kind::twelve_decades, bins),
                            test::any_finite<Out>(bins)}) {
    auto out = test::put(ex, start);
    add_terms_to(ex, sums, indices, terms);
    cuprim::drain(ex, sums, out);
    CHECK_SAME(test::get(out), test::exact_scatter(start, indices, rounded));
    CHECK(is_all_zero(memory));
  }
}

}  // namespace

EXECUTOR_TEST("drain adds a view's sums to any float, rounded once, and clears them") {
  check_exact_drain<float, float>(ex);
  check_exact_drain<float, __nv_bfloat16>(ex);
  check_exact_drain<float, double>(ex);
  check_exact_drain<double, double>(ex);
  check_exact_drain<__half, float>(ex);
  check_exact_drain<__nv_bfloat16, __half>(ex);
  check_fixed_drain<float, float>(ex);
  check_fixed_drain<double, double>(ex);
}

EXECUTOR_TEST("a limb that overflows carries into the next") {
  // Each of these fills 56 bits of its limb, so 128 of them overflow it.
  constexpr float full = 0x1.fffffep1F;
  constexpr float top = FLT_MAX;
  constexpr int count = 100'000;
  using view = cuprim::exact_sums_view<float>;
  auto memory = workspace_for<view>(ex, 4);
  const view sums(memory.data(), 4);
  cuprim::for_each_index(ex, 2 * count, [=] CUPRIM_HOST_DEVICE(std::size_t i) {
    sums.add(0, float4{full / 2, -full / 2, i < count ? top : -top, i == 0 ? 0x1p-149F : 0});
    sums.add(3, i % 1000 < 500 ? full / 2 : -full / 2);
  });
  auto out = test::put(ex, std::vector<double>(4));
  cuprim::drain(ex, sums, out);
  CHECK_SAME(test::get(out), {1.0 * count * full, -1.0 * count * full, 0, 0x1p-149});
}

EXECUTOR_TEST("sums that are doubled stay exact, until they outgrow their top limb") {
  cuprim::exact_sums<float> sums(ex, 3);
  sums.add(test::put<int>(ex, {0, 1, 2}), test::put<float>(ex, {0x1.fffffep-100F, -3, FLT_MAX}));
  for (int i = 0; i < 100; ++i) sums.merge(sums);
  auto out = test::put(ex, std::vector<double>(3));
  sums.round_to(out);
  CHECK_SAME(test::get(out), {0x1.fffffep0, -3 * 0x1p100, NAN});
}

EXECUTOR_TEST("a view moves as a pointer does, takes vectors, and gives its values") {
  using view = cuprim::exact_sums_view<float>;
  auto memory = workspace_for<view>(ex, 8);
  auto seen = test::put(ex, std::vector<float>(4));
  float* const values = seen.data();
  void* const start = memory.data();
  cuprim::for_each_index(ex, 1, [=] CUPRIM_HOST_DEVICE(std::size_t) {
    view sums(start, 8);
    cuprim::atomic_add(sums - 3 + 4, 1);
    cuprim::atomic_add(sums + -1, 100);
    cuprim::atomic_add(sums + 8U, 100);
    cuprim::atomic_add(sums.subspan(2, 1) - 1, 100);
    cuprim::atomic_add(sums + 7, float2{100, 100});
    sums.add(1, float3{1, 2, 3});
    sums += 6;
    sums.add(0, __floats2half2_rn(0.5F, INFINITY));
    sums.add(0, {0x1p-25F, 1});
    values[0] = sums.value(0);
    values[1] = sums.value(1);
    values[2] = sums.value(2);
    values[3] = static_cast<float>(sums.size());
  });
  CHECK_SAME(test::get(seen), {0.5F, INFINITY, NAN, 2});

  // Its parts go to rows with a stride, and to vectors.
  const view sums(start, 8);
  auto padded = test::put(ex, std::vector<float>(5, -0.0F));
  cuprim::drain(ex, sums.subspan(0, 4), cuprim::rows(padded, 2, 3));
  CHECK_SAME(test::get(padded), {-0.0F, 1, -0.0F, -0.0F, 1});
  auto pairs = test::put(ex, std::vector<double2>(2, {1, 1}));
  cuprim::drain(ex, sums + 4, pairs);
  CHECK_SAME(test::get(pairs), {{3, 4}, {1.5 + 0x1p-25, HUGE_VAL}});

  // What the parts leave behind means nothing to a view of another size.
  auto fewer = test::put(ex, std::vector<float>(7));
  cuprim::drain(ex, view(start, 7), fewer);
  CHECK_SAME(test::get(fewer), std::vector<float>(7));
}

EXECUTOR_TEST("a view of owned sums drains what was added in any way") {
  cuprim::exact_sums<float> sums(ex, 2);
  cuprim::exact_sums<float> other(ex, 2);
  auto out = test::put<float>(ex, {1, 1});
  other.add(test::put<int>(ex, {0}), test::put<float>(ex, {1e30F}));
  sums.merge(other);
  cuprim::drain(ex, sums.view(), out);
  sums.add(test::put<int>(ex, {1}), test::put<float>(ex, {2}));
  cuprim::drain(ex, sums.view(), out);
  CHECK_SAME(test::get(out), {1e30F, 3});
}

EXECUTOR_TEST("each misuse of a view has its message, and loses nothing") {
  using view = cuprim::exact_sums_view<double>;
  using fixed = cuprim::fixed_sums_view<float>;
  auto memory = test::put(ex, std::vector<double>(view::bytes(3) / 8));
  const auto fault = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  CHECK_CONTAINS(fault([&] { view(memory.data() + 1, 2); }), "aligned to 16");
  CHECK_CONTAINS(fault([&] { view(nullptr, 2); }), "null");
  CHECK_CONTAINS(fault([&] { view(memory.data(), SIZE_MAX); }), "negative or impossibly large");
  CHECK_CONTAINS(fault([&] { fixed(memory.data(), 2, 0); }), "positive and finite");

  const view sums(memory.data(), 3);
  add_terms_to(ex, sums, {2}, std::vector<double>{5});
  auto out = test::put<double>(ex, {0, 0, 0});
  CHECK_CONTAINS(fault([&] { cuprim::drain(ex, sums, test::part(out, 0, 2)); }), "sizes disagree");
  CHECK_CONTAINS(fault([&] { cuprim::drain(ex, sums, test::part(memory, 40, 3)); }), "overlaps");
  cuprim::drain(ex, view{}, test::part(out, 0, 0));
  cuprim::drain(ex, sums, out);
  CHECK_SAME(test::get(out), {0, 0, 5});
}

GPU_TEST(
    "drain runs on the caller's stream, in a graph and on staged, where it can reach the sums") {
  using view = cuprim::exact_sums_view<float>;
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  auto memory = workspace_for<view>(gpu, 2);
  const view sums(memory.data(), 2);
  cuprim::device_buffer<float> out(gpu, 2, 0);
  const auto add = [=] __device__(std::size_t i) { sums.add(i % 2, static_cast<float>(i)); };
  const test::graph step(gpu, [&] {
    test::keep_busy(gpu);
    cuprim::for_each_index(gpu, 4, add);
    cuprim::drain(gpu, sums, out);
  });
  step.replay();
  step.replay();
  CHECK_SAME(out.to_host(), {4, 8});

  cuprim::for_each_index(gpu, 4, add);
  gpu.sync();
  std::vector<float> on_host{1, 1};
  auto host_memory = workspace_for<view>(cuprim::cpu{}, 2);
  const auto fault = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  CHECK_CONTAINS(fault([&] { cuprim::drain(cuprim::cpu{}, sums, on_host); }), "in GPU memory");
  CHECK_CONTAINS(fault([&] { cuprim::drain(gpu, view(host_memory.data(), 2), out); }),
                 "in ordinary host memory");
  cuprim::drain(cuprim::staged{}, sums, on_host);
  CHECK_SAME(on_host, {3, 5});
}
