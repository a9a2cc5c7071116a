// scatter_add on indices that seldom collide, where one atomic for each element is hard to beat.
#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>

#include "problem.cuh"
#include "support/graph.hpp"

namespace bench {
namespace {

enum class quiet { cyclic, interleaved, sparse_sorted, repeating, strided, stencil, invalid };

struct quiet_indices {
  quiet kind;
  std::size_t elements;
  std::size_t bins;

  CUPRIM_HOST_DEVICE std::int64_t operator()(std::size_t i) const {
    const std::size_t sorted = i * bins / elements;
    switch (kind) {
      case quiet::cyclic:
        return i % bins;
      case quiet::interleaved:
        return sorted / 2 + i % 2 * (bins / 2);
      case quiet::sparse_sorted:
        return sorted;
      case quiet::repeating:
        return random_bits(i % 1024, 3) % bins;
      case quiet::strided:
        return random_bits(i, 3) % bins / 32 * 32;
      case quiet::stencil:
        return ((i - i % 4) * bins / elements + i % 2 + i / 2 % 2 * 1024) % bins;
      default:
        return random_bits(i, 5) % 10 == 0 ? static_cast<std::int64_t>(random_bits(i, 3) % bins)
                                           : -1;
    }
  }

  /// About how many updates each bin gets, of those that get any.
  [[nodiscard]] std::size_t crowding() const {
    return elements / (kind == quiet::repeating ? std::min<std::size_t>(bins, 1024)
                       : kind == quiet::strided ? bins / 32
                                                : bins);
  }

  [[nodiscard]] std::string name() const {
    const char* const names[] = {"cyclic",  "interleaved", "sorted", "repeating",
                                 "strided", "stencil",     "invalid"};
    return names[static_cast<int>(kind)] + (" " + cell::count_name(elements)) + " into " +
           cell::count_name(bins);
  }
};

/// Whole numbers, whose sums are the same in any order.
struct small_values {
  CUPRIM_HOST_DEVICE int operator()(std::size_t i) const {
    return static_cast<int>(random_bits(i, 1) % 7) - 3;
  }
};

template <class T>
struct plain_add {
  const int* indices;
  const T* values;
  T* out;
  unsigned bins;

  __device__ void operator()(std::size_t i) const {
    using word = std::conditional_t<std::is_same_v<T, std::int64_t>, unsigned long long, T>;
    const auto bin = static_cast<unsigned>(indices[i]);
    if (bin < bins) atomicAdd(reinterpret_cast<word*>(out) + bin, static_cast<word>(values[i]));
  }
};

template <class T>
struct is_sum {
  const T* got;
  const int* sums;

  __device__ bool operator()(std::size_t bin) const {
    return widen(got[bin]) == widen(static_cast<T>(sums[bin]));
  }
};

/// There are thousands of cells, so each gets a few milliseconds.
template <class Function>
double brief_seconds(const cuprim::gpu& gpu, const Function& function) {
  return cuprim::measure(gpu, function, {1.5e-4, 0.01, 1.2e-3}).seconds;
}

/// Adds two rows: the calls as they are, and each replayed from a graph.
template <class T, class Indices>
void compare(report& results, const cuprim::gpu& gpu, const std::string& name, std::size_t elements,
             std::size_t bins, Indices make_index, bool skips_invalid) {
  cuprim::device_buffer<int> indices(gpu, elements);
  cuprim::device_buffer<T> values(gpu, elements);
  cuprim::device_buffer<T> out(gpu, bins, T{});
  cuprim::generate(gpu, indices, make_index);
  cuprim::generate(gpu, values, small_values{});
  const auto ours = [&] {
    skips_invalid ? cuprim::scatter_add(gpu, indices, values, out, cuprim::skip_invalid)
                  : cuprim::scatter_add(gpu, indices, values, out);
  };
  const plain_add<T> body{indices.data(), values.data(), out.data(), static_cast<unsigned>(bins)};
  const auto plain = [&] { plain_kernel(gpu, elements, body); };
  {
    cuprim::device_buffer<int> terms(gpu, elements);
    cuprim::device_buffer<int> sums(gpu, bins, 0);
    cuprim::generate(gpu, terms, small_values{});
    plain_kernel(gpu, elements,
                 plain_add<int>{indices.data(), terms.data(), sums.data(), body.bins});
    ours();
    require_all(gpu, bins, name, is_sum<T>{out.data(), sums.data()});
  }

  const double plain_seconds = brief_seconds(gpu, plain);
  results.add({name, brief_seconds(gpu, ours), {{"plain", plain_seconds}}});
  const test::graph our_graph(gpu, ours);
  const test::graph plain_graph(gpu, plain);
  // Beside a millisecond, the way of launching makes no difference.
  results.add({name + ", graph",
               brief_seconds(gpu, [&] { our_graph.replay(); }),
               {{"plain", plain_seconds > 2e-3 ? plain_seconds : brief_seconds(gpu, [&] {
                   plain_graph.replay();
                 })}}});
}

void judge_lag(report& results) {
  results.at_most("most lag, over the larger of 3 us and 15%", results.greatest_lag("plain", 0.15),
                  1);
}

template <class T>
void quiet_sweep(report& results) {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  for (int kind = 0; kind <= static_cast<int>(quiet::invalid); ++kind) {
    for (unsigned size_bits = 8; size_bits <= 26; size_bits += 2) {
      for (const unsigned bin_bits : {8, 12, 14, 16, 18, 20, 24, 27}) {
        const quiet_indices shape{static_cast<quiet>(kind), std::size_t{1} << size_bits,
                                  std::size_t{1} << bin_bits};
        if (shape.kind == quiet::sparse_sorted && shape.elements > shape.bins) continue;
        // The atomicAdd of halves retries, and on crowded bins a single call takes up to minutes.
        if (sizeof(T) == 2 && shape.crowding() > 256) continue;
        compare<T>(results, gpu, shape.name(), shape.elements, shape.bins, shape,
                   shape.kind == quiet::invalid);
      }
    }
  }
  results.note("mean speed-up over the plain kernel", results.mean_speedup({"plain"}));
  if constexpr (sizeof(T) == 2) {
    results.at_most("most time over the plain kernel's", 1 / results.least_speedup({"plain"}), 4);
  } else {
    judge_lag(results);
  }
}

void assembly(report& results) {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  constexpr std::size_t line = assembly_indices::line;
  for (const bool shuffled : {false, true}) {
    compare<double>(results, gpu, shuffled ? "shuffled" : "in mesh order",
                    64 * assembly_indices::cells, line * line * line, assembly_indices{shuffled},
                    false);
  }
  judge_lag(results);
}

const registration quiet_suites{
    {"quiet.float", true, quiet_sweep<float>},        {"quiet.double", true, quiet_sweep<double>},
    {"quiet.int64", true, quiet_sweep<std::int64_t>}, {"quiet.half", true, quiet_sweep<__half>},
    {"quiet.bf16", true, quiet_sweep<__nv_bfloat16>}, {"quiet.assembly", true, assembly}};

}  // namespace
}  // namespace bench
