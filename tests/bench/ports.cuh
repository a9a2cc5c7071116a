// Times one kernel with plain atomics, and in each of its ports to exact and fixed sums, `drain`
// included. A job says what the kernel does:
//
//   tiles, sums       how many blocks of 256 threads it has work for, and how many sums it adds to
//   gain              a bound on a term, over the greatest of its values
//   job(tile, lanes)  calls `lanes(key, work)`, where lanes of one key add to the same rows, and
//                     `work(give)` calls `give(row, terms)`
#pragma once

#include <string>
#include <vector>

#include "problem.cuh"

namespace bench {

enum class port { reference, atomics, direct, group, combiner };

template <port Port, class Out, class Row, std::size_t Width>
__device__ void add_plainly(Out& out, Row row, const float (&terms)[Width]) {
  if constexpr (Port == port::direct) {
    cuprim::atomic_add(out + row * Width, terms);
  } else if constexpr (Port == port::combiner) {
    out.update(row, terms);
  } else {
    for (std::size_t j = 0; j < Width; ++j) {
      if constexpr (Port == port::atomics) {
        atomicAdd(out + row * Width + j, terms[j]);
      } else {
        atomicAdd(&out[row * Width + j].x, terms[j]);
        atomicAdd(&out[row * Width + j].y, fabsf(terms[j]));
      }
    }
  }
}

template <port Port, class Job, class Out>
__device__ void run_tile(const Job& job, unsigned tile, Out& out) {
  job(tile, [&]([[maybe_unused]] auto key, auto work) {
    if constexpr (Port == port::group) {
      const cuprim::warp_group group(key);
      work([&](auto row, const auto& terms) {
        group.update(out + row * (sizeof(terms) / sizeof(float)), terms, cuprim::op::add{});
      });
    } else {
      work([&](auto row, const auto& terms) { add_plainly<Port>(out, row, terms); });
    }
  });
}

template <port Port, class Job, class Out>
__global__ void port_kernel(Job job, Out out) {
  if constexpr (Port == port::combiner) {
    __shared__ typename cuprim::block_combiner<Out>::storage storage;
    cuprim::block_combiner<Out> combiner(storage, out);
    for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x)
      run_tile<Port>(job, tile, combiner);
    combiner.flush();
  } else {
    run_tile<Port>(job, blockIdx.x, out);
  }
}

/// `expected` has each sum, and the sum of its terms' magnitudes.
inline void require_close(const cuprim::gpu& gpu, cuprim::device_span<const float> sums,
                          const double2* expected, double allowed, const std::string& what) {
  require_all(gpu, sums.size(), what, [=] __device__(std::size_t i) {
    return fabs(sums[i] - expected[i].x) <= 0x1p-22 * expected[i].y + allowed + 0x1p-140;
  });
}

/// The times of a job's ports. The row's own is that of the best exact port.
template <class Job>
row time_ports(const std::string& name, const Job& job, double greatest_value) {
  const cuprim::gpu gpu;
  const cuprim::launch_config all{job.tiles, 256};
  cuprim::device_buffer<double2> expected(gpu, job.sums, double2{});
  cuprim::device_buffer<float> out(gpu, job.sums, 0);
  cuprim::launch(gpu, all, port_kernel<port::reference, Job, double2*>, job, expected.data());
  row result{name, 0, {{"atomicAdd", seconds(gpu, [&] {
                          cuprim::launch(gpu, all, port_kernel<port::atomics, Job, float*>, job,
                                         out.data());
                        })}}};

  const auto time_each = [&](const std::string& kind, auto sums, double allowed) {
    using view = decltype(sums);
    const auto checked = [&](auto kernel, cuprim::launch_config shape) {
      const auto run = [&] {
        cuprim::launch(gpu, shape, kernel, job, sums);
        cuprim::drain(gpu, sums, out);
      };
      cuprim::fill(gpu, out, 0);
      run();
      require_close(gpu, out, expected.data(), allowed, name + ", " + kind);
      return seconds(gpu, run);
    };
    const auto combined = port_kernel<port::combiner, Job, view>;
    result.peers.push_back({kind, checked(port_kernel<port::direct, Job, view>, all)});
    result.peers.push_back({kind + " group", checked(port_kernel<port::group, Job, view>, all)});
    result.peers.push_back(
        {kind + " combiner", checked(combined, {24 * gpu.multiprocessors(), 256})});
  };
  using exact = cuprim::exact_sums_view<float>;
  cuprim::device_buffer<char> memory(gpu, exact::bytes(job.sums), 0);
  const double limit = Job::gain * greatest_value;
  time_each("exact", exact(memory.data(), job.sums), 0);
  time_each("fixed", cuprim::fixed_sums_view<float>(memory.data(), job.sums, limit),
            0x1p-30 * limit);
  result.seconds = result.best({"exact", "exact group", "exact combiner"});
  return result;
}

/// Fills `values` with each kind in turn, and adds the job's row for each.
template <class Job>
void add_ports(report& results, const std::string& name, const Job& job,
               cuprim::device_span<float> values) {
  for (const test::value_kind kind : test::value_kinds) {
    const double greatest = kind == test::value_kind::lognormal ? 0x1p28 : 0x1p5;
    cuprim::generate(cuprim::gpu{}, values, values_of_kind{kind, greatest});
    results.add(
        time_ports(name + ", " + test::value_kind_names[static_cast<int>(kind)], job, greatest));
  }
}

inline void judge_combiners(report& results) {
  for (const std::string kind : {"exact", "fixed"}) {
    for (const char* const front : {" group", " combiner"}) {
      const auto cost = [&](const row& each) {
        return each.best({kind + front}) / each.best({kind});
      };
      results.at_most(kind + front + ": most time over the view's", results.greatest(cost), 1.05);
    }
  }
}

/// Rows whose names begin with `unordered` need not beat plain atomics.
inline void judge_ports(report& results, const std::string& unordered) {
  results.at_most("the best exact port's time over the best fixed one's",
                  results.greatest([](const row& each) {
                    return each.seconds / each.best({"fixed", "fixed group", "fixed combiner"});
                  }),
                  1.5);
  results.at_most(
      "its time over atomicAdd's, on ordered input", results.greatest([&](const row& each) {
        return each.name.rfind(unordered, 0) == 0 ? 0 : each.seconds / each.best({"atomicAdd"});
      }),
      1);
  judge_combiners(results);
}

}  // namespace bench
