// Runs every operation that a type has, in every kind of memory: on edge values, and contended.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reference.hpp"
#include "support/test.hpp"

namespace test {

/// `T` is made of one or more `Part`s, each of which is atomic on its own.
template <class T, class Part, bool Wide, bool Complex = false>
struct subject {
  using type = T;
  using part = Part;
  static constexpr std::size_t parts = sizeof(T) / sizeof(Part);
  static constexpr bool swaps = alignof(T) == sizeof(T) && (Wide || sizeof(T) < 16);

  CUPRIM_HOST_DEVICE static constexpr bool has(action what) {
    if (what >= action::cas_hit && what <= action::update) return swaps;
    if (what == action::exchange) return swaps || Complex;
    if (what >= action::mul && Complex) return false;
    if (what == action::fmin || what == action::fmax) return !is_whole<Part>;
    return what <= action::max || is_whole<Part>;
  }

  struct replace {
    T value;
    CUPRIM_HOST_DEVICE T operator()(const T& /*old*/) const { return value; }
  };

  /// `cas_hit`, `cas_miss` and `store` need a cell that no one else is using.
  template <class... Tags>
  CUPRIM_HOST_DEVICE static T apply(action what, T* p, T v, Tags... tags) {
    using namespace cuprim;
    if (what == action::add) return atomic_add(p, v, tags...);
    if (what == action::sub) return atomic_sub(p, v, tags...);
    if constexpr (has(action::exchange)) {
      if (what == action::exchange) return atomic_exchange(p, v, tags...);
    }
    if constexpr (has(action::mul)) {
      if (what == action::mul) return atomic_mul(p, v, tags...);
      if (what == action::min) return atomic_min(p, v, tags...);
      if (what == action::max) return atomic_max(p, v, tags...);
    }
    if constexpr (has(action::fmin)) {
      if (what == action::fmin) return atomic_fmin(p, v, tags...);
      if (what == action::fmax) return atomic_fmax(p, v, tags...);
    }
    if constexpr (has(action::inc)) {
      if (what == action::bit_and) return atomic_and(p, v, tags...);
      if (what == action::bit_or) return atomic_or(p, v, tags...);
      if (what == action::bit_xor) return atomic_xor(p, v, tags...);
      if (what == action::inc) return atomic_inc(p, tags...);
      if (what == action::dec) return atomic_dec(p, tags...);
      if (what == action::inc_wrap) return atomic_inc_wrap(p, v, tags...);
      if (what == action::dec_wrap) return atomic_dec_wrap(p, v, tags...);
      if (what == action::add_sat) return atomic_add_sat(p, v, tags...);
      if (what == action::sub_sat) return atomic_sub_sat(p, v, tags...);
    }
    if constexpr (swaps) {
      if (what == action::update) return atomic_update(p, replace{v}, tags...);
    }
    T old = atomic_load(p, tags...);
    if (what == action::store) atomic_store(p, v, tags...);
    if constexpr (swaps) {
      if (what == action::cas_hit || what == action::cas_miss) {
        T expected = old;
        if (what == action::cas_miss) reinterpret_cast<char*>(&expected)[sizeof(T) - 1] ^= '\x80';
        return atomic_cas(p, expected, v, tags...);
      }
    }
    return old;
  }
};

/// Update `i` goes to cell `i % cell_count`, and its operand is replaced with the old value.
template <class Subject>
struct updates {
  using type = typename Subject::type;
  action what;
  bool ordered;
  type* cells;
  std::size_t cell_count;
  type* operands;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    type* const cell = cells + i % cell_count;
    operands[i] = ordered ? Subject::apply(what, cell, operands[i], cuprim::scope::system,
                                           cuprim::order::seq_cst)
                          : Subject::apply(what, cell, operands[i]);
  }
};

enum class memory { global, shared, pinned, managed };

template <class Subject>
void run_updates(const cuprim::cpu& /*ex*/, memory where, updates<Subject> job, std::size_t count) {
  job.ordered = where != memory::global;
  cuprim::detail::run_workers(4, [&](unsigned worker) {
    for (std::size_t i = worker * count / 4; i < (worker + 1) * count / 4; ++i) job(i);
  });
}

#ifdef __CUDACC__
/// Each block takes 256 of the cells into shared memory.
template <class Subject>
__global__ void update_shared(updates<Subject> job, std::size_t count) {
  using type = typename Subject::type;
  __shared__ uint4 storage[256];
  auto* const cells = reinterpret_cast<type*>(storage);
  const std::size_t mine = blockIdx.x * 256 + threadIdx.x;
  if (mine < job.cell_count) cells[threadIdx.x] = job.cells[mine];
  __syncthreads();
  for (std::size_t i = threadIdx.x; i < count; i += 256) {
    const std::size_t cell = i % job.cell_count;
    if (cell / 256 != blockIdx.x) continue;
    job.operands[i] =
        Subject::apply(job.what, cells + cell % 256, job.operands[i], cuprim::scope::block);
  }
  __syncthreads();
  if (mine < job.cell_count) job.cells[mine] = cells[threadIdx.x];
}

template <class Subject>
void run_updates(const cuprim::gpu& ex, memory where, updates<Subject> job, std::size_t count) {
  using type = typename Subject::type;
  const auto run_in = [&](auto cells, auto operands) {
    updates<Subject> moved{job.what, where == memory::managed, cells.data(), job.cell_count,
                           operands.data()};
    if (where == memory::shared) {
      cuprim::launch(ex, {(job.cell_count + 255) / 256, 256}, update_shared<Subject>, moved, count);
    } else {
      cuprim::for_each_index(ex, count, moved);
    }
    cuprim::copy(ex, cells, cuprim::host_span{job.cells, job.cell_count});
    cuprim::copy(ex, operands, cuprim::host_span{job.operands, count});
    ex.sync();
  };
  const cuprim::host_span<const type> cells{job.cells, job.cell_count};
  cuprim::device_buffer<type> operands(ex, cuprim::host_span{job.operands, count});
  if (where == memory::pinned)
    return run_in(cuprim::pinned_buffer<type>(ex, cells), std::move(operands));
  if (where == memory::managed)
    return run_in(cuprim::managed_buffer<type>(ex, cells), std::move(operands));
  run_in(cuprim::device_buffer<type>(ex, cells), std::move(operands));
}
#endif

/// Whether steps from `olds[i]` to `news[i]` can be put in one order that leads from `first` to
/// `last`: Euler's condition, that arrivals and departures balance and every step can be reached.
inline bool is_one_history(const std::string& first, const std::string& last,
                           const std::vector<std::string>& olds,
                           const std::vector<std::string>& news) {
  std::multiset<std::string> arrivals(news.begin(), news.end());
  std::multiset<std::string> departures(olds.begin(), olds.end());
  arrivals.insert(first);
  departures.insert(last);
  std::multimap<std::string, std::string> steps;
  for (std::size_t i = 0; i < olds.size(); ++i) steps.emplace(olds[i], news[i]);
  for (std::vector<std::string> reached{first}; !reached.empty();) {
    const auto [begin, end] = steps.equal_range(reached.back());
    reached.pop_back();
    for (auto step = begin; step != end; ++step) reached.push_back(step->second);
    steps.erase(begin, end);
  }
  return arrivals == departures && steps.empty();
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// Applies `operands` to `cells`, both given part by part, and returns the old values.
template <class Subject, class Executor, class Part>
std::vector<Part> run_parts(const Executor& ex, memory where, action what, std::vector<Part>& cells,
                            std::vector<Part> operands) {
  using type = typename Subject::type;
  std::vector<type> whole_cells(cells.size() / Subject::parts);
  std::vector<type> whole_operands(operands.size() / Subject::parts);
  const auto copy_bytes = [](auto& to, const auto& from) {
    const void* const source = from.data();
    std::memcpy(static_cast<void*>(to.data()), source, from.size() * sizeof(from[0]));
  };
  copy_bytes(whole_cells, cells);
  copy_bytes(whole_operands, operands);
  run_updates<Subject>(ex, where,
                       {what, false, whole_cells.data(), whole_cells.size(), whole_operands.data()},
                       whole_operands.size());
  copy_bytes(cells, whole_cells);
  copy_bytes(operands, whole_operands);
  return operands;
}

/// Every pair of edge values, each in its own cell, with its neighbours changing around it.
template <class Subject, class Executor>
void check_edges(const Executor& ex, memory where, action what) {
  using part = typename Subject::part;
  std::vector<part> edges = edge_values<part>();
  if (where != memory::global && edges.size() > 32)
    edges = tabulate<part>(16, [&](auto i) { return edges[17 * i]; });
  const std::size_t n = edges.size();
  const auto olds = tabulate<part>(n * n, [&](std::size_t i) { return edges[i % n]; });
  const auto operands = tabulate<part>(n * n, [&](std::size_t i) { return edges[i / n]; });
  std::vector<part> cells = olds;
  CHECK_SAME(run_parts<Subject>(ex, where, what, cells, operands), olds);
  std::size_t right = 0;
  while (right < n * n && is_right(what, olds[right], operands[right], cells[right])) ++right;
  CHECK(right == n * n);
}

template <class Subject, class Executor>
void check_history(const Executor& ex, memory where, action what) {
  using part = typename Subject::part;
  const std::size_t width = 3 * Subject::parts;
  const std::size_t steps = where > memory::shared ? 50 : 500;
  std::mt19937 random(static_cast<unsigned>(what));
  const auto operands = tabulate<part>(width * steps, [&](std::size_t) {
    const int x = static_cast<int>(random() % 64) - 31;
    return static_cast<part>(what != action::mul ? x : is_whole<part> ? x | 1 : x < 0 ? -1 : 1);
  });
  std::vector<part> cells(width, static_cast<part>(7));
  const std::vector<part> olds = run_parts<Subject>(ex, where, what, cells, operands);
  for (std::size_t cell = 0; cell < width; ++cell) {
    std::vector<std::string> from;
    std::vector<std::string> to;
    for (std::size_t i = cell; i < olds.size(); i += width) {
      from.push_back(bytes_of(olds[i]));
      to.push_back(bytes_of(result_of(what, olds[i], operands[i])));
    }
    CHECK(is_one_history(bytes_of(static_cast<part>(7)), bytes_of(cells[cell]), from, to));
  }
}

template <class T, class Part = T, bool Complex = false, class Executor>
void check_grid(const Executor& ex, const std::string& type) {
  using tested = subject<T, Part, has_wide_cas<Executor>, Complex>;
  CAPTURE(type);
  for (const memory where : {memory::global, memory::shared, memory::pinned, memory::managed}) {
    if (!is_gpu<Executor> && where > memory::shared) break;
    CAPTURE(where);
    for (int number = 0; number < static_cast<int>(action::count); ++number) {
      const auto what = static_cast<action>(number);
      if (!tested::has(what)) continue;
      CAPTURE(what);
      check_edges<tested>(ex, where, what);
      if (what == action::exchange || what >= action::update)
        check_history<tested>(ex, where, what);
    }
  }
}

}  // namespace test
