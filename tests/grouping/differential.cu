// The variants of the differential test that group their indices first.
#include <cuprim/grouping.hpp>

#include "differential/algorithms.hpp"

namespace differential {
namespace {

struct add_sorted {
  static constexpr const char* name = "sort_indices and scatter_add_exact";
  static constexpr effect kind = effect::exact_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    const auto sorted =
        cuprim::sort_indices<int>(executor, indices, out.size(), cuprim::skip_invalid);
    cuprim::scatter_add_exact(executor, sorted.segments(), cuprim::gathered(sorted.order(), values),
                              out);
  }
};

template <class Key>
struct add_to_key {
  const Key* keys;
  const std::int64_t* counts;
  cuprim::universal_span<std::int64_t> out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const auto bin = static_cast<std::size_t>(keys[i]);
    if (bin < out.size()) out[bin] = cuprim::op::add{}(out[bin], counts[i]);
  }
};

/// Invalid indices are keys like any other, until their counts are put in place.
struct count_distinct {
  static constexpr const char* name = "distinct_keys and bincount";
  static constexpr effect kind = effect::count;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& /*values*/,
                  const Out& out, Policy... /*policy*/) {
    const auto groups = cuprim::distinct_keys(executor, indices);
    cuprim::detail::scratch<std::int64_t, Executor> counts(executor, groups.size());
    cuprim::fill(executor, counts, 0);
    cuprim::bincount(executor, groups.indices(), counts);
    cuprim::for_each_index(
        executor, groups.size(),
        add_to_key<typename Indices::value_type>{groups.keys().data(), counts.data(), out});
  }
};

struct whole_edge {
  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t i) const { return i; }
};

struct count_between_edges {
  static constexpr const char* name = "binned with edges";
  static constexpr effect kind = effect::count;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& samples, const Values& /*values*/,
                  const Out& out, Policy... policy) {
    const auto edges = cuprim::computed<float>(out.size() + 1, whole_edge{});
    cuprim::bincount(executor, cuprim::binned(samples, edges), out, policy...);
  }
};

const variant_list grouping_variants{
    make_variant<add_sorted, std::int64_t, float, float, items::elements, quiet>(),
    make_variant<count_distinct, std::int64_t, char, std::int64_t, items::elements,
                 quiet | waits>(),
    make_variant<count_between_edges, float, char, std::int64_t, items::elements, unstaged>(),
};

}  // namespace
}  // namespace differential
