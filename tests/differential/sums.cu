// The variants of plain sums.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

const variant_list sums_variants{
    make_variant<add, int, float, float>(),
    make_variant<add, std::int64_t, double, double>(),
    make_variant<add, int, __half, __half>(),
    make_variant<add, std::uint16_t, float, __nv_bfloat16>(),
    make_variant<add, int, std::int64_t, std::int64_t>(),
    make_variant<add, std::int8_t, std::int8_t, int>(),
    make_variant<add, int, float, int>(),
};

}  // namespace
}  // namespace differential
