#include <cfloat>
#include <limits>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

static_assert(std::is_trivially_copyable_v<cuprim::fixed_sums_view<float>>);

namespace {

template <class Out, class T>
std::vector<Out> fixed_scatter(std::size_t sums, std::size_t width, const std::vector<int>& indices,
                               const std::vector<T>& values, double limit) {
  std::vector<std::vector<double>> terms(sums);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto bin = static_cast<std::size_t>(indices[i / width]);
    if (bin < sums / width) terms[bin * width + i % width].push_back(values[i]);
  }
  return test::tabulate<Out>(
      sums, [&](std::size_t b) { return test::fixed_sum(terms[b], limit, test::shape_of<Out>); });
}

template <class Out, class Executor, class Sums>
std::vector<Out> rounded_sums(const Executor& ex, const Sums& sums) {
  auto out = test::put(ex, std::vector<Out>(sums.size(), 9));
  sums.round_to(out);
  return test::get(out);
}

/// Each term has a bin of its own, and lies at or beside a tie, the limit or the least step.
template <class T, class Executor>
void check_terms(const Executor& ex, double limit) {
  CAPTURE(limit);
  std::vector<T> values = test::any_finite<T>(200);
  const int step = std::ilogb(limit) - 46;
  const auto around = [&](long double x) {
    const auto term = static_cast<T>(x);
    for (const T close : {term, std::nextafter(term, T{0}), std::nextafter(term, T{INFINITY})})
      values.insert(values.end(), {close, -close});
  };
  for (const long double steps : {0.0L, 0.25L, 0.5L, 1.0L, 1.5L, 2.5L, 1e6L + 0.5L, 0x1p45L + 1.5L})
    around(std::ldexp(steps, step));
  around(limit);
  values.insert(values.end(), {INFINITY, -INFINITY, NAN});

  cuprim::fixed_sums<T> sums(ex, values.size(), limit);
  const auto terms = test::put(ex, values);
  const auto view = sums.view();
  const T* const each = terms.data();
  cuprim::for_each_index(ex, values.size(),
                         [=] CUPRIM_HOST_DEVICE(std::size_t i) { view.add(i, each[i]); });
  const auto bins = test::tabulate<int>(values.size(), [](auto i) { return i; });
  CHECK_SAME(rounded_sums<double>(ex, sums),
             fixed_scatter<double>(values.size(), 1, bins, values, limit));
}

template <int Width>
__global__ void add_fixed_rows(const int* indices, const float* values,
                               cuprim::fixed_sums_view<float> direct,
                               cuprim::fixed_sums_view<float> grouped,
                               cuprim::fixed_sums_view<float> combined) {
  using combiner = cuprim::block_combiner<cuprim::fixed_sums_view<float>>;
  __shared__ combiner::storage storage;
  combiner front(storage, combined);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float row[Width];
  for (int j = 0; j < Width; ++j) row[j] = values[i * Width + j];
  cuprim::warp_group(indices[i]).add(grouped, indices[i], row);
  direct.add(indices[i], row);
  front.update(indices[i], row);
  front.flush();
}

struct add_ones {
  cuprim::fixed_sums_view<float> sums;

  CUPRIM_HOST_DEVICE void operator()(std::size_t /*i*/) const {
    sums.add(0, {1, 0x1p-20F});
    sums.add(2, -1);
  }
};

/// Every other lane gives its terms to each of two bins in turn, so that they reach the table.
__global__ void combine_ones(cuprim::fixed_sums_view<float> sums, unsigned each) {
  using combiner = cuprim::block_combiner<cuprim::fixed_sums_view<float>>;
  __shared__ combiner::storage storage;
  combiner front(storage, sums);
  for (unsigned i = 0; i < each; ++i) {
    cuprim::warp_group(0).add(sums, 0, 1);
    front.update(1 + threadIdx.x % 2, 1.0F);
    front.update(2 - threadIdx.x % 2, 1.0F);
  }
  front.flush();
}

template <int Width>
void check_fixed_rows(test::pattern kind, std::size_t bins) {
  const cuprim::gpu gpu;
  auto indices = test::make_indices(kind, 40 * 200, bins + 1);
  auto values = test::normal_values<float>(indices.size() * Width);
  indices[5] = -1;
  values[100] = NAN;
  values[777] = 1e5;
  const std::size_t each = bins * Width;
  cuprim::fixed_sums<float> sums(gpu, 3 * each, 1e4);
  const auto all = sums.view();
  cuprim::launch(gpu, {40, 200}, add_fixed_rows<Width>, test::put(gpu, indices).data(),
                 test::put(gpu, values).data(), all.subspan(0, each), all.subspan(each, each),
                 all.subspan(2 * each));
  const auto once = fixed_scatter<float>(each, Width, indices, values, 1e4);
  CHECK_SAME(rounded_sums<float>(gpu, sums),
             test::tabulate<float>(3 * each, [&](std::size_t i) { return once[i % each]; }));
}

}  // namespace

EXECUTOR_TEST("each term of a fixed sum is rounded to the nearest step, for any limit") {
  using limits = std::numeric_limits<double>;
  for (const double limit :
       {1.0, 0.1, 1 - 0x1p-53, 1000.0, 0x1p-105, 0x1.8p-140, 1e38, 1e39, 1e-300, 0x1p-977, 0x1p-978,
        0x1.fp-1029, limits::denorm_min(), limits::max()}) {
    check_terms<float>(ex, limit);
    check_terms<double>(ex, limit);
  }
}

ALGORITHM_TEST("a fixed sum is right, or NaN once it has outgrown its word") {
  std::vector<int> indices;
  std::vector<float> values;
  const auto add = [&](int bin, std::size_t times, float term) {
    indices.insert(indices.end(), times, bin);
    values.insert(values.end(), times, term);
  };
  add(0, 1U << 15U, 1);
  add(0, 1U << 15U, -1);
  add(0, 1, 0.25);
  add(1, 6, 1.0F / 6);
  add(2, 1U << 15U, -1);
  add(3, 1U << 17U, 1);
  add(4, 1U << 17U, -1);
  add(5, (1U << 18U) + 1, 0.5);
  add(6, 2, 2);
  add(6, 2, -2);
  cuprim::fixed_sums<float> sums(ex, 8, 1);
  sums.add(test::put(ex, indices), test::put(ex, values));
  CHECK_SAME(rounded_sums<float>(ex, sums), {0.25, 1, -32768, NAN, NAN, NAN, NAN, 0});
}

ALGORITHM_TEST("fixed sums that overflow as they merge or subtract are NaN") {
  constexpr std::size_t count = 1U << 15U;
  cuprim::fixed_sums<float> part(ex, 2, 1);
  part.add(test::put(ex, std::vector<int>(count)), test::put(ex, std::vector<float>(count, 1)));
  part.add(test::put<int>(ex, {1}), test::put<float>(ex, {1}));
  cuprim::fixed_sums<float> more(ex, 2, 1);
  cuprim::fixed_sums<float> less(ex, 2, 1);
  for (int i = 0; i < 4; ++i) {
    more.merge(part);
    less.subtract(part);
  }
  CHECK_SAME(rounded_sums<float>(ex, more), {NAN, 4});
  CHECK_SAME(rounded_sums<float>(ex, less), {NAN, -4});
}

ALGORITHM_TEST("a fixed sum of the greatest doubles is never a false infinity") {
  cuprim::fixed_sums<double> sums(ex, 3, DBL_MAX);
  sums.add(test::put<int>(ex, {0, 0, 0, 1, 1, 2, 2}),
           test::put<double>(
               ex, {DBL_MAX, -DBL_MAX, DBL_MAX, -DBL_MAX / 2, -DBL_MAX / 2, DBL_MAX, DBL_MAX}));
  CHECK_SAME(rounded_sums<double>(ex, sums), {DBL_MAX, -DBL_MAX, NAN});
}

EXECUTOR_TEST("a view of fixed sums sees an overflow") {
  cuprim::fixed_sums<float> sums(ex, 3, 1);
  cuprim::for_each_index(ex, 1U << 17U, add_ones{sums.view()});
  CHECK_SAME(rounded_sums<float>(ex, sums), {NAN, 0x1p-3, NAN});
}

GPU_TEST("groups and combiners see an overflow, in shared memory too") {
  const cuprim::gpu gpu;
  for (const unsigned blocks : {1, 64}) {
    for (const unsigned terms : {1U << 15U, 1U << 17U, 1U << 23U}) {
      cuprim::fixed_sums<float> sums(gpu, 3, 1);
      cuprim::launch(gpu, {blocks, 256}, combine_ones, sums.view(), terms / blocks / 256);
      const float total = terms == 1U << 15U ? 32768 : NAN;
      CHECK_SAME(rounded_sums<float>(gpu, sums), {total, total, total});
    }
  }
}

ALGORITHM_TEST("fixed sums merge, subtract and clear, and refuse other limits") {
  cuprim::fixed_sums<float> sums(ex, 3, 100);
  cuprim::fixed_sums<float> other(ex, 3, 100);
  sums.add(test::put<int>(ex, {0, 1, 2}), test::put<float>(ex, {1, NAN, 2}));
  other.add(test::put<int>(ex, {0, 1}), test::put<float>(ex, {0.25, INFINITY}));
  sums.merge(other);
  CHECK_SAME(rounded_sums<float>(ex, sums), {1.25, NAN, 2});
  other.subtract(sums);
  CHECK_SAME(rounded_sums<float>(ex, other), {-1, NAN, -2});

  CHECK_CONTAINS(test::message_of<cuprim::argument_error>(
                     [&] { sums.merge(cuprim::fixed_sums<float>(ex, 3, 101)); }),
                 "the limits differ");
  for (const double limit : {0.0, -1.0, HUGE_VAL, double{NAN}})
    CHECK_THROWS_AS(cuprim::fixed_sums<float>(ex, 1, limit), cuprim::argument_error);
  CHECK_THROWS_AS(static_cast<void>(sums.view().subspan(2, 2)), cuprim::argument_error);

  cuprim::fixed_sums<float> moved = std::move(sums);
  CHECK(moved.limit() == 100);
  moved.clear();
  CHECK_SAME(rounded_sums<float>(ex, moved), {0, 0, 0});
}

GPU_TEST("views, groups and combiners add rows to fixed sums") {
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t bins : {3, 40, 5000}) {
      check_fixed_rows<4>(kind, bins);
      check_fixed_rows<7>(kind, bins);
    }
  }
}
