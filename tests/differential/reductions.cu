// The variants of other reductions, and of counts and histograms.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

const variant_list reductions_variants{
    make_variant<reduce<cuprim::op::max, effect::max>, int, float, float>(),
    make_variant<reduce<cuprim::op::min, effect::min>, int, std::int64_t, std::int16_t>(),
    make_variant<reduce<cuprim::op::bit_xor, effect::bit_xor>, int, unsigned, unsigned>(),
    make_variant<bincount, int, char, std::int64_t>(),
    make_variant<bincount, std::int64_t, char, float>(),
    make_variant<histogram, float, char, std::int64_t>(),
    make_variant<weighted_histogram, float, float, float>(),
    make_variant<weighted_histogram_exact, float, double, float>(),
};

}  // namespace
}  // namespace differential
