// Misuses that must give one error and no other, each with the start of its message. Those named
// CUDA_ go through nvcc for sm_75, and the rest through the host compiler.
#ifdef __CUDACC__
#include <cuprim/atomic.hpp>
#endif
#ifndef ONLY_ATOMICS
#include <cuprim/cuprim.hpp>
#include <cuprim/grouping.hpp>
#endif
#include <string>
#include <vector>

using namespace cuprim;

struct unaligned {
  int a, b;
};

struct three_words {
  int a, b, c;
};

struct no_identity {
  CUPRIM_HOST_DEVICE int operator()(int a, int b) const { return a + b; }
};

struct keep_first {
  three_words operator()(three_words a, three_words /*b*/) const { return a; }
  static three_words identity() { return {}; }
};

#ifndef ONLY_ATOMICS
struct on_host {
  cpu ex;
  gpu card;
  std::vector<int> host;
  std::vector<float> reals;
  std::vector<float2> vectors;
  std::vector<std::string> texts;
  std::vector<three_words> triples;
  device_buffer<int> device;
  float* real;
  unaligned* pair;

  void ranges() {
#ifdef NO_EXECUTOR  // the first argument must be an executor
    scatter_add(host, host, reals, reals);
#endif
#ifdef HOST_DATA_ON_GPU  // host data was given to the gpu executor
    scatter_add(card, host, reals, reals);
#endif
#ifdef HOST_OUTPUT_ON_GPU  // host data was given to the gpu executor
    fill(card, host, 0);
#endif
#ifdef DEVICE_DATA_ON_CPU  // device data was given to the cpu executor
    bincount(ex, device, host);
#endif
#ifdef MIXED_GATHER  // these ranges must all be host data, or all device data
    scatter_add(ex, host, gathered(device, host), host);
#endif
#ifdef MIXED_SUMS  // these ranges must all be host data, or all device data
    exact_sums<float>(ex, 1).add(device, reals);
#endif
#ifdef KERNEL_FROM_CPP  // launching kernels needs a CUDA compiler
    bincount(card, device, device);
#endif
#ifdef POINTERS  // not a range
    scatter_add(ex, host.data(), real, real);
#endif
#ifdef POINTER_IN_ROWS  // not a range
    scatter_add(ex, host, weighted(reals, rows(real, 2)), rows(reals, 2));
#endif
#ifdef FILL_POINTER  // not a range
    fill(ex, real, 0);
#endif
#ifdef ROWS_IN_FILL  // this argument cannot be rows
    fill(ex, rows(host, 2), 0);
#endif
#ifdef ROWS_IN_TRANSFORM  // this argument cannot be rows
    transform(ex, rows(host, 2), host, host, no_identity{});
#endif
#ifdef ROWS_AS_INDICES  // this argument cannot be rows
    scatter_add(ex, rows(host, 2), reals, reals);
#endif
#ifdef ROWS_AS_SAMPLES  // this argument cannot be rows
    histogram(ex, rows(reals, 2), 0, 1, host);
#endif
#ifdef ROWS_IN_SUM  // this argument cannot be rows
    *real = sum_exact(ex, rows(reals, 2));
#endif
#ifdef ROWS_INTO_ELEMENTS  // give both ranges as rows
    scatter_mean(ex, host, rows(reals, 1), reals);
#endif
#ifdef ELEMENTS_INTO_ROWS  // give both ranges as rows
    gather(ex, host, reals, rows(reals, 1));
#endif
#ifdef ROWS_WITHOUT_WIDTH  // rows needs a range and a width
    scatter_add(ex, host, rows(reals), rows(reals, 1));
#endif
#ifdef WEIGHTED_IN_SUM  // gathered and weighted can only be the values of a reduction
    *real = sum_exact(ex, weighted(reals, reals));
#endif
#ifdef SEGMENTS_AS_VALUES  // segments, binned and crossed can only take the place of indices
    scatter_add(ex, host, segments(host), host);
#endif
#ifdef CONST_OUTPUT  // an output must be contiguous and not const
    fill(ex, host_span<const int>{}, 0);
#endif
#ifdef CONST_ROWS  // an output must be contiguous and not const
    scatter_add(ex, host, rows(host, 1), rows(host_span<const int>{}, 1));
#endif
#ifdef GATHER_ON_STAGED  // gather computes nothing
    gather(staged{}, host, host, host);
#endif
#ifdef SEGMENTS_ON_STAGED  // segments, gathered, binned with edges
    bincount(staged{}, segments(host), host);
#endif
#ifdef GATHERED_ON_STAGED  // segments, gathered, binned with edges
    scatter_add(staged{}, host, gathered(host, host), host);
#endif
#ifdef SORT_ON_STAGED  // segments, gathered, binned with edges
    bincount(ex, sort_indices(staged{}, host, 4).segments(), host);
#endif
#ifdef COPY_CONVERTS  // copy needs ranges of the same element type
    copy(card, reals, device);
#endif
#ifdef BUFFER_OF_STRINGS  // a buffer needs a trivially copyable type
    device_buffer<std::string>(card, 1);
#endif
#ifdef BUFFER_INDEXED  // the host cannot index a device_buffer
    device[0] = 1;
#endif
  }

  void elements() {
#ifdef TRANSFORM_WITHOUT_INPUT  // transform takes an executor, one or more inputs
    transform(ex, host);
#endif
#ifdef TRANSFORM_WRONG_FUNCTION  // the function cannot be called
    transform(ex, host, host, no_identity{});
#endif
#ifdef COMPUTED_WRONG_FUNCTION  // the function cannot be called
    bincount(ex, computed<int>(4, no_identity{}), host);
#endif
#ifdef TRANSFORM_WRONG_RESULT  // the values do not convert
    transform(ex, host, host, triples, no_identity{});
#endif
#ifdef IOTA_OF_STRINGS  // iota needs integers or floats
    iota(ex, texts, "");
#endif
#ifdef FLOAT_INDICES  // indices and offsets must be integers
    bincount(ex, reals, host);
#endif
#ifdef FLOAT_OFFSETS  // indices and offsets must be integers
    bincount(ex, segments(reals), host);
#endif
#ifdef FLOAT_KEYS  // keys must be integers
    bincount(ex, distinct_keys(ex, reals).indices(), host);
#endif
#ifdef SUM_OF_STRINGS  // this operation does not apply to this type
    scatter_add(ex, host, texts, texts);
#endif
#ifdef STRINGS_INTO_FLOATS  // the values do not convert
    scatter_add(ex, host, texts, reals);
#endif
#ifdef VECTORS_INTO_FLOATS  // the values do not convert
    scatter_add_exact(ex, host, vectors, reals);
#endif
#ifdef FLOATS_INTO_VECTORS  // the values do not convert
    scatter_add(ex, host, reals, vectors);
#endif
#ifdef GATHER_CONVERTS  // the values do not convert
    gather(ex, host, texts, reals);
#endif
#ifdef XOR_OF_FLOATS  // this operation does not apply to this type
    scatter_reduce(ex, host, reals, reals, op::bit_xor{});
#endif
#ifdef NO_IDENTITY  // the operation must be associative and commutative, and have identity
    scatter_reduce(ex, host, host, host, no_identity{});
#endif
#ifdef ODD_SIZE  // a scatter needs a trivially copyable type
    scatter_reduce(ex, host, triples, triples, keep_first{});
#endif
#ifdef EXACT_INTEGERS  // exact and fixed sums need half
    scatter_add_exact(ex, host, host, host);
#endif
#ifdef KEPT_INTEGERS  // exact and fixed sums need half
    fixed_sums<int>(ex, 1, 1).add(host, host);
#endif
#ifdef ROUND_TO_INTEGERS  // exact and fixed sums need half
    exact_sums<float>(ex, 1).round_to(host);
#endif
#ifdef DOT_OF_INTEGERS  // exact and fixed sums need half
    *real = dot_exact(ex, host, reals);
#endif
#ifdef COUNTS_IN_ROWS  // counts must be integers, floats or doubles
    bincount(ex, host, rows(host, 1));
#endif
#ifdef MEAN_OF_STRINGS  // a mean needs integers
    scatter_mean(ex, host, texts, reals);
#endif
#ifdef MEAN_OF_128_BITS  // exact only for integers of up to 64 bits
    scatter_mean(ex, host, std::vector<__int128_t>(1), reals);
#endif
#ifdef INTEGER_VARIANCE  // variance, logsumexp and softmax need
    aggregate(ex, host, agg::count(host), agg::variance(reals, host));
#endif
#ifdef SOFTMAX_OF_VECTORS  // variance, logsumexp and softmax need
    scatter_softmax(ex, host, 1, vectors, vectors);
#endif
#ifdef ARGMAX_OF_VECTORS  // argmin and argmax need integers or floats
    scatter_argmax(ex, host, vectors, host);
#endif
#ifdef FLOAT_POSITIONS  // positions must be std::int64_t or std::int32_t
    scatter_argmax(ex, host, reals, reals);
#endif
#ifdef VECTOR_WEIGHTS  // weights must be one real number
    scatter_add(ex, host, weighted(vectors, reals), reals);
#endif
#ifdef VECTOR_SAMPLES  // samples, bounds and edges must be
    bincount(ex, crossed(binned(vectors, reals), binned(reals, reals)), host);
#endif
#ifdef CROSSED_INDICES  // crossed takes two results of binned or crossed
    bincount(ex, crossed(host, host), host);
#endif
#ifdef NOT_AN_AGGREGATE  // aggregate takes 1 to 16 arguments from cuprim::agg
    aggregate(ex, host, skip_invalid, agg::count(host));
#endif
#ifdef NOT_A_POLICY  // the last argument can only be cuprim::skip_invalid
    scatter_add(ex, host, reals, reals, op::max{});
#endif
  }

  void atomics() {
#ifdef BIT_CAST_SIZES  // bit_cast needs types of the same size
    cuprim::bit_cast<double>(*real);
#endif
#ifdef WORDS_OF_FLOAT  // high_word, low_word and from_words need
    high_word(*real);
#endif
#ifdef ORDER_OF_STRUCT  // ordered bits need an integer or a float
    to_ordered_bits(triples[0]);
#endif
#ifdef FLOAT_XOR  // this operation does not apply to this type
    atomic_xor(real, 1);
#endif
#ifdef ADD_TO_STRUCT  // this operation does not apply to this type
    atomic_add(pair, {});
#endif
#ifdef FLOAT_INC  // atomic_inc and atomic_dec need an integer
    atomic_inc(real);
#endif
#ifdef CONST_CELL  // an atomic cannot change what is const
    atomic_add(static_cast<const float*>(real), 1);
#endif
#ifdef UNALIGNED_TYPE  // this atomic needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes
    atomic_exchange(pair, {});
#endif
#ifdef ODD_SIZE_CAS  // this atomic needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes
    atomic_cas(triples.data(), {}, {});
#endif
#ifdef RELEASE_LOAD  // a load cannot have release order
    cuprim::atomic_load(real, order::release);
#endif
#ifdef ACQUIRE_STORE  // a store cannot have acquire order
    cuprim::atomic_store(real, 1, order::acquire);
#endif
#ifdef DOTS_OF_RANGES  // row_dots needs two inputs of rows of floats
    row_dots(ex, reals, reals, reals);
#endif
#ifdef DOUBLES_TO_VIEW  // a view of sums takes a number, or an array or vector
    exact_sums_view<float>{}.add(0, double2{});
#endif
#ifdef TEXT_TO_VIEW  // a view of sums takes a number, or an array or vector
    atomic_add(fixed_sums_view<float>{} + 1, texts[0]);
#endif
#ifdef VIEW_PLUS_FLOAT  // indices and offsets must be integers
    atomic_add(exact_sums_view<float>{} + 0.5, 1);
#endif
#ifdef ORDERED_VIEW  // a view of sums takes only op::add
    atomic_add(exact_sums_view<float>{}, 1, order::release);
#endif
#ifdef DRAIN_OWNER  // drain takes an exact_sums_view or a fixed_sums_view
    drain(ex, exact_sums<float>(ex, 1), reals);
#endif
#ifdef DRAIN_INTO_INTEGERS  // exact and fixed sums need half, bf16, float or double
    drain(ex, exact_sums_view<float>{}, host);
#endif
#ifdef DRAIN_INTO_HOST  // host data was given to the gpu executor
    drain(card, exact_sums_view<float>{}, reals);
#endif
#ifdef TWO_ORDERS  // only one order:: tag and one scope:: tag
    atomic_add(real, 1, order::release, order::acquire);
#endif
  }
};
#endif

#ifdef __CUDACC__
__global__ void in_kernel([[maybe_unused]] __int128_t* wide, [[maybe_unused]] int* word) {
#ifdef CUDA_WIDE_BEFORE_SM_90  // requires .target sm_90
  atomic_exchange(wide, 1);
#endif
#ifdef CUDA_ORDERED_WARP_ATOMIC  // warp_atomic is relaxed
  warp_atomic(word, 1, op::add{}, order::release);
#endif
#ifdef CUDA_GROUP_BY_FLOAT  // keys must be integers
  warp_group(0.5F).update(word, 1, op::add{});
#endif
#ifdef CUDA_GROUP_EXCHANGES  // lanes can only be combined by
  warp_group(0).update(word, 1, op::exchange{});
#endif
#ifdef CUDA_GROUP_MAX_OF_VIEW  // a view of sums takes only op::add
  warp_group(0).update(exact_sums_view<float>{}, 1.0F, op::max{});
#endif
#ifdef CUDA_GROUP_WORDS_TO_VIEW  // a view of sums takes a number, or an array or vector
  warp_group(0).update(exact_sums_view<float>{}, int2{}, op::add{});
#endif
#ifdef CUDA_COMBINER_WITHOUT_IDENTITY  // the operation must be associative and commutative
  __shared__ block_combiner<int, no_identity>::storage storage;
  block_combiner<int, no_identity>(storage, {word, 1}).update(0, 1);
#endif
}
#endif
