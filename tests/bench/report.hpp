// Collects the timings of one suite, and judges them against its targets.
#pragma once

#include <chrono>
#include <cuprim/timing/measure.hpp>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct timing {
  std::string name;
  double seconds;
};

struct row {
  std::string name;
  double seconds;  // cuprim's
  std::vector<timing> peers;

  /// The time of the fastest of the named peers.
  [[nodiscard]] double best(const std::vector<std::string>& names) const;
};

/// A row whose own time is the slowest of `kinds`, which follow the `peers`.
row slowest_kind(const std::string& name, std::vector<timing> peers,
                 const std::vector<timing>& kinds);

struct verdict {
  std::string name;
  double value;
  std::string bound;  // empty if the figure is only reported
  bool met;
};

class report {
 public:
  using figure = std::function<double(const row&)>;

  /// Records and prints one line of the table. A peer with an infinite time could not run, and is
  /// left out.
  void add(row result);

  /// The geometric mean, and the least, of the best named peer's time over cuprim's.
  [[nodiscard]] double mean_speedup(const std::vector<std::string>& peers) const;
  [[nodiscard]] double least_speedup(const std::vector<std::string>& peers) const;
  [[nodiscard]] double speedup(const std::string& name, const std::string& peer) const;
  /// The greatest of `of` over the rows.
  [[nodiscard]] double greatest(const figure& of) const;
  /// The most that cuprim lags `peer`, over the larger of 3 us and `share` of the peer's time.
  [[nodiscard]] double greatest_lag(const std::string& peer, double share) const;

  /// Judges the mean and the greatest of the time named `timed` over that named `peer`.
  void ratios_at_most(const std::string& timed, const std::string& peer, double mean, double most);
  void at_least(const std::string& name, double value, double bound);
  void at_most(const std::string& name, double value, double bound);
  void note(const std::string& name, double value);

  [[nodiscard]] std::string json() const;

 private:
  void judge(verdict result);

  std::vector<row> rows_;
  std::vector<verdict> verdicts_;
};

struct suite {
  const char* name;
  bool needs_gpu;
  void (*run)(report&);
};

std::vector<suite>& suites();

/// Declare one at namespace scope to add suites to the program.
struct registration {
  registration(std::initializer_list<suite> added) noexcept {
    suites().insert(suites().end(), added);
  }
};

std::string card_name();

/// Throws unless `correct`, so that no time is reported for a wrong result.
void require(bool correct, const std::string& what);

/// The median seconds of a call. Some peers take many seconds a call, and are run only once.
template <class Executor, class Function>
double seconds(const Executor& executor, Function&& function) {
  executor.sync();
  const auto start = std::chrono::steady_clock::now();
  function();
  executor.sync();
  const std::chrono::duration<double> first = std::chrono::steady_clock::now() - start;
  if (first.count() > 0.5) return first.count();

  cuprim::measure_options options;
  options.time_limit = 0.1;
  return cuprim::measure(executor, function, options).seconds;
}

}  // namespace bench
