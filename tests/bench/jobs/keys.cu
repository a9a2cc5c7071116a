// Group-by on sparse 64-bit keys: `distinct_keys`, and then a reduction.
#include <cstdint>
#include <cuprim/grouping.hpp>
#include <string>

#include "bench/cub_peers.hpp"
#include "bench/problem.cuh"

namespace bench {
namespace {

enum class key_bits { all, low, high };

struct key_of_group {
  key_bits differ;

  __device__ std::uint64_t operator()(std::size_t group) const {
    return differ == key_bits::all ? random_bits(group, 9)
                                   : std::uint64_t{group} << (differ == key_bits::low ? 0U : 39U);
  }
};

/// Throws unless the groups' keys rise, and each key's index finds it there.
template <class Groups>
void require_groups(const cuprim::gpu& gpu, const Groups& groups, const std::uint64_t* keys,
                    cuprim::device_span<int> ranks, const std::string& name) {
  cuprim::transform(gpu, groups.indices(), ranks,
                    [] __device__(std::int64_t rank) { return rank; });
  require_all(gpu, ranks.size(), name, [=, distinct = groups.keys()] __device__(std::size_t i) {
    const int rank = ranks[i];
    return distinct[rank] == keys[i] && (rank == 0 || distinct[rank - 1] < keys[i]);
  });
}

row sum_by_key(const cell& shape, key_bits differ) {
  const cuprim::gpu gpu;
  problem<int, float> p(gpu, shape);
  cuprim::device_buffer<std::uint64_t> keys(gpu, shape.elements);
  cuprim::transform(gpu, p.indices, keys, key_of_group{differ});
  const char* const suffixes[] = {"", ", low bits", ", high bits"};
  const std::string name = shape.name() + suffixes[static_cast<int>(differ)];
  require_groups(gpu, cuprim::distinct_keys(gpu, keys), keys.data(), p.indices, name);
  const auto run = [&] {
    const auto groups = cuprim::distinct_keys(gpu, keys);
    const auto sums = p.out.subspan(0, groups.size());
    cuprim::fill(gpu, sums, 0);
    cuprim::scatter_add(gpu, groups.indices(), p.values, sums);
  };
  return {name,
          p.checked_seconds(2e-6, run),
          {{"CUB", cub_group_by_seconds(gpu, keys, p.values)},
           {"the keys alone", seconds(gpu, [&] { cuprim::distinct_keys(gpu, keys); })}}};
}

void group_by(report& results) {
  for (const pattern kind : {pattern::uniform, pattern::skewed}) {
    for (const std::size_t groups : {4, 100, 10'000, 1'000'000, 20'000'000})
      results.add(sum_by_key({kind, groups}, key_bits::all));
  }
  results.at_least("mean speed-up", results.mean_speedup({"CUB"}), 4);
  for (const key_bits differ : {key_bits::low, key_bits::high}) {
    for (const std::size_t groups : {10'000, 1'000'000})
      results.add(sum_by_key({pattern::uniform, groups}, differ));
  }
  results.add(sum_by_key({pattern::uniform, 100'000}, key_bits::all));
  results.add(sum_by_key({pattern::sorted, 10'000}, key_bits::all));
  results.add(sum_by_key({pattern::sorted, 20'000'000}, key_bits::all));
  results.at_least("least speed-up", results.least_speedup({"CUB"}), 0.7);
}

double distinct_seconds(std::size_t count) {
  const cuprim::gpu gpu;
  const cell shape{pattern::uniform, count / 64, count};
  cuprim::device_buffer<int> ranks(gpu, count);
  cuprim::device_buffer<std::uint64_t> keys(gpu, count);
  cuprim::generate(gpu, ranks, shape);
  cuprim::transform(gpu, ranks, keys, key_of_group{key_bits::all});
  require_groups(gpu, cuprim::distinct_keys(gpu, keys), keys.data(), ranks, shape.name());
  return seconds(gpu, [&] { cuprim::distinct_keys(gpu, keys); });
}

/// Each key comes 64 times, so the larger set is far beyond the L2 cache.
void more_keys(report& results) {
  results.add({"ten times 2^26 keys",
               distinct_seconds(10 * grid_elements),
               {{"2^26", distinct_seconds(grid_elements)}}});
  results.at_most("time over that of 2^26 keys", 1 / results.least_speedup({"2^26"}), 12);
}

/// Points in a cube of 78 voxels a side, whose keys have 21 bits for each axis.
void voxel_means(report& results) {
  const cuprim::gpu gpu;
  constexpr std::size_t count = std::size_t{1} << 23U;
  cuprim::device_buffer<float3> points(gpu, count);
  cuprim::device_buffer<float4> counted(gpu, count);
  cuprim::device_buffer<std::uint64_t> keys(gpu, count);
  cuprim::generate(gpu, points, [] __device__(std::size_t i) {
    const auto axis = [i](int seed) { return static_cast<float>(77.99 * random_unit(i, seed)); };
    return float3{axis(1), axis(2), axis(3)};
  });
  cuprim::transform(gpu, points, counted,
                    [] __device__(float3 p) { return float4{p.x, p.y, p.z, 1}; });
  const auto voxel_of = [] __device__(float3 p) {
    return static_cast<std::uint64_t>(p.x) << 42U | static_cast<std::uint64_t>(p.y) << 21U |
           static_cast<std::uint64_t>(p.z);
  };
  cuprim::transform(gpu, points, keys, voxel_of);

  cuprim::device_buffer<float3> means(gpu, 78 * 78 * 78);
  const auto run = [&] {
    auto groups = cuprim::distinct_keys(gpu, keys);
    cuprim::scatter_mean(gpu, groups.indices(), points, means.subspan(0, groups.size()));
    return groups;
  };
  const auto groups = run();
  require_all(gpu, groups.size(), "voxel means",
              [=, distinct = groups.keys(), got = means.data()] __device__(std::size_t i) {
                return voxel_of(got[i]) == distinct[i];
              });
  results.add({std::to_string(groups.size()) + " voxels",
               seconds(gpu, run),
               {{"CUB", cub_group_by_seconds(gpu, keys, counted)},
                {"the keys alone", seconds(gpu, [&] { cuprim::distinct_keys(gpu, keys); })}}});
  results.at_least("speed-up", results.least_speedup({"CUB"}), 3);
}

const registration key_suites{{"jobs.keys", true, group_by},
                              {"jobs.voxels", true, voxel_means},
                              {"cliffs.keys", true, more_keys}};

}  // namespace
}  // namespace bench
