// The variants of exact sums.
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
};

}  // namespace
}  // namespace differential
