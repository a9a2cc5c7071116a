// The variants of statistics and of positions.
#include "differential/algorithms.hpp"

namespace differential {
namespace {

const variant_list statistics_variants{
    make_variant<mean, int, float, float>(),
    make_variant<mean, int, double, double>(),
    make_variant<mean, int, std::int64_t, std::int64_t>(),
    make_variant<mean, int, int, float>(),
    make_variant<argmax, int, float, std::int64_t>(),
    make_variant<argmin, int, std::int16_t, int>(),
    make_variant<argmin, int, double, std::int64_t>(),
    make_variant<mean, int, float, float, items::rows>(),
    make_variant<argmax, int, float, std::int64_t, items::rows>(),
    make_variant<argmin, int, double, std::int64_t, items::rows>(),
    make_variant<variance, int, double, double>(),
    make_variant<mean, std::uint8_t, double, std::int64_t>(),
    make_variant<variance, int, float, float, items::rows>(),
    make_variant<softmax, int, float, float, items::rows>(),
    make_variant<logsumexp, int, float, float>(),
    make_variant<softmax, int, float, float>(),
};

}  // namespace
}  // namespace differential
