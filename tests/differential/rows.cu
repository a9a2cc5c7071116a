// The variants that move rows, and gathers.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

const variant_list rows_variants{
    make_variant<add, int, float, float, items::rows>(),
    make_variant<add, std::int64_t, float, __nv_bfloat16, items::rows>(),
    make_variant<add_exact, int, float, float, items::rows>(),
    make_variant<add_exact, int, double, __half, items::rows>(),
    make_variant<reduce<cuprim::op::max, effect::max>, int, __half, __half, items::rows>(),
    make_variant<add_computed, int, float, float, items::rows>(),
    make_variant<add, int, float, float, items::triples>(),
    make_variant<kept_vectors, int, float, float, items::triples>(),
    make_variant<gather, int, std::uint8_t, std::uint8_t, items::rows>(),
    make_variant<gather, int, float, float>(),
    make_variant<row_dots, int, float, float, items::rows>(),
    make_variant<row_dots, std::int64_t, __nv_bfloat16, __half, items::rows>(),
};

}  // namespace
}  // namespace differential
