// A kernel for each operation and type, whose name says what is_native_atomic claims of it.
#include <complex>
#include <cstdint>
#include <cuprim/atomic.hpp>
#include <type_traits>

#ifndef SM
#define SM 90
#endif

namespace op = cuprim::op;

template <class T>
struct named {
  using type = T;
};

// The names that the table in docs/atomics.md uses.
// clang-format off
namespace type {
struct int8 : named<std::int8_t> {};     struct uint8 : named<std::uint8_t> {};
struct int16 : named<std::int16_t> {};   struct uint16 : named<std::uint16_t> {};
struct int32 : named<std::int32_t> {};   struct uint32 : named<std::uint32_t> {};
struct int64 : named<std::int64_t> {};   struct uint64 : named<std::uint64_t> {};
struct int128 : named<__int128_t> {};    struct uint128 : named<__uint128_t> {};
struct half : named<__half> {};          struct bf16 : named<__nv_bfloat16> {};
struct half2 : named<__half2> {};        struct bf162 : named<__nv_bfloat162> {};
struct float32 : named<float> {};        struct float64 : named<double> {};
struct float2 : named<::float2> {};      struct float4 : named<::float4> {};
struct complex64 : named<std::complex<float>> {};
struct complex128 : named<std::complex<double>> {};
}  // namespace type
// clang-format on

template <class Op, class Name, bool Native, class T = typename Name::type>
__global__ void probe(T* p, T* io) {
  if constexpr (std::is_same_v<Op, op::load>) {
    *io = cuprim::atomic_load(p);
  } else if constexpr (std::is_same_v<Op, op::store>) {
    cuprim::atomic_store(p, *io);
  } else if constexpr (std::is_same_v<Op, op::cas>) {
    *io = cuprim::atomic_cas(p, io[0], io[1]);
  } else if constexpr (std::is_same_v<Op, op::update>) {
    *io = cuprim::atomic_update(p, [io](T) { return io[1]; });
  } else if constexpr (std::is_same_v<Op, op::inc>) {
    *io = cuprim::atomic_inc(p);
  } else if constexpr (std::is_same_v<Op, op::dec>) {
    *io = cuprim::atomic_dec(p);
  } else {
    *io = cuprim::detail::modify(p, *io, Op{});
  }
}

template <class Op, class Name>
void keep(const void** kernels) {
  using type = typename Name::type;
  using rule = cuprim::detail::rule_of<Op>;
  constexpr bool moves = cuprim::detail::is_one_of<Op, op::load, op::store>;
  constexpr bool split = rule::template per_component<type>;
  constexpr bool aligned = alignof(type) == sizeof(type);
  if constexpr (rule::template accepts<type> &&
                (split || (aligned && (moves || sizeof(type) < 16 || SM >= 90)))) {
    *kernels =
        reinterpret_cast<const void*>(probe<Op, Name, cuprim::is_native_atomic<Op, type, SM>>);
  }
}

template <class Name, class... Ops>
void keep_ops(const void** kernels) {
  (keep<Ops, Name>(kernels), ...);
}

template <class... Names>
void keep_types(const void** kernels) {
  (keep_ops<Names, op::load, op::store, op::exchange, op::cas, op::update, op::add, op::sub,
            op::inc, op::dec, op::mul, op::min, op::max, op::fmin, op::fmax, op::bit_and,
            op::bit_or, op::bit_xor, op::inc_wrap, op::dec_wrap, op::add_sat, op::sub_sat>(kernels),
   ...);
}

void keep_all(const void** kernels) {
  keep_types<type::int8, type::uint8, type::int16, type::uint16, type::int32, type::uint32,
             type::int64, type::uint64, type::int128, type::uint128, type::half, type::bf16,
             type::half2, type::bf162, type::float32, type::float64, type::float2, type::float4,
             type::complex64, type::complex128>(kernels);
}
