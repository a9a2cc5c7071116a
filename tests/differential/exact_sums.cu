// The variants of exact and fixed sums.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

const variant_list exact_sums_variants{
    make_variant<add_exact, int, float, float>(),
    make_variant<add_exact, int, double, double>(),
    make_variant<add_exact, int, float, __nv_bfloat16>(),
    make_variant<add_exact, int, __half, __half>(),
    make_variant<add_exact, int, std::int64_t, float>(),
    make_variant<kept_sums, int, float, float>(),
    make_variant<fixed_point, int, float, float>(),
    make_variant<fixed_point, int, float, float, items::triples>(),
    make_variant<whole_sum, int, float, float, items::elements, total>(),
    make_variant<whole_sum, int, double, double, items::elements, total>(),
    make_variant<dot_of_halves, int, float, float, items::elements, total>(),
    make_variant<dot_of_halves, int, double, double, items::elements, total>(),
};

}  // namespace
}  // namespace differential
