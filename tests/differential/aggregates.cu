// The variants of `aggregate`. All make the same call, and each checks one of its outputs.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

template <class T>
std::vector<T> zeros_beside(const cuprim::cpu& /*executor*/, std::size_t size) {
  return std::vector<T>(size);
}
template <class T>
std::vector<T> zeros_beside(const cuprim::staged& /*executor*/, std::size_t size) {
  return std::vector<T>(size);
}
template <class T>
cuprim::device_buffer<T> zeros_beside(const cuprim::gpu& executor, std::size_t size) {
  return {executor, size, T{}};
}

template <effect Checked>
struct aggregated {
  static constexpr const char* name = Checked == effect::sum         ? "aggregate (sum)"
                                      : Checked == effect::exact_sum ? "aggregate (exact sum)"
                                      : Checked == effect::mean      ? "aggregate (mean)"
                                                                     : "aggregate (argmax)";
  static constexpr effect kind = Checked;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... policy) {
    const std::size_t cells = out.size() * out.width;
    auto floats = zeros_beside<float>(executor, 3 * cells);
    auto positions = zeros_beside<std::int64_t>(executor, cells);
    const auto output = [&](auto effect_of, auto* spare) {
      if constexpr (decltype(effect_of)::value == Checked) {
        return out;
      } else {
        return cuprim::rows(cuprim::universal_span{spare, cells}, out.width);
      }
    };
    namespace agg = cuprim::agg;
    cuprim::aggregate(
        executor, indices, agg::sum(values, output(is<effect::sum>{}, floats.data())),
        agg::exact_sum(values, output(is<effect::exact_sum>{}, floats.data() + cells)),
        agg::mean(values, output(is<effect::mean>{}, floats.data() + 2 * cells)),
        agg::argmax(values, output(is<effect::argmax>{}, positions.data())), policy...);
  }

  template <effect Kind>
  using is = std::integral_constant<effect, Kind>;
};

const variant_list aggregate_variants{
    make_variant<aggregated<effect::sum>, int, float, float, items::rows>(),
    make_variant<aggregated<effect::exact_sum>, int, float, float, items::rows>(),
    make_variant<aggregated<effect::mean>, int, float, float, items::rows>(),
    make_variant<aggregated<effect::argmax>, int, float, std::int64_t, items::rows>(),
};

}  // namespace
}  // namespace differential
