// The variants on segments, and those that gather and weight their values.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

template <class Algorithm, class Value, class T, items Items = items::elements, unsigned More = 0,
          class Offset = int>
variant on_segments() {
  return make_variant<Algorithm, Offset, Value, T, Items, in_segments | More>();
}

const variant_list segment_variants{
    on_segments<add, float, float>(),
    on_segments<add, float, float, items::rows, fused>(),
    on_segments<add, __half, __nv_bfloat16, items::elements, plain, std::uint32_t>(),
    on_segments<add, std::int8_t, std::int64_t, items::elements, plain, std::int64_t>(),
    on_segments<add_exact, float, float>(),
    on_segments<add_exact, double, double, items::rows, fused | by_heads>(),
    on_segments<add_exact, std::int64_t, __half>(),
    on_segments<reduce<cuprim::op::max, effect::max>, float, float, items::elements, fused>(),
    on_segments<mean, double, double, items::elements, fused>(),
    on_segments<mean, int, float>(),
    on_segments<argmin, float, int, items::rows>(),
    on_segments<variance, double, double>(),
    on_segments<mean, __nv_bfloat16, __half, items::rows>(),
    on_segments<mean, float, int>(),
    on_segments<variance, float, float, items::rows, fused | by_heads>(),
    on_segments<variance, std::uint64_t, float>(),
    on_segments<softmax, float, __nv_bfloat16, items::rows, fused>(),
    on_segments<softmax, std::int8_t, double>(),
    on_segments<logsumexp, float, float>(),
    on_segments<softmax, float, float, items::rows>(),
    on_segments<gather, float, float>(),
    make_variant<add, int, float, float, items::rows, fused | by_heads>(),
    make_variant<softmax, int, float, float, items::elements, fused>(),
    make_variant<argmax, std::uint16_t, float, std::int64_t, items::elements, fused>(),
};

}  // namespace
}  // namespace differential
