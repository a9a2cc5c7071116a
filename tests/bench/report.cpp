#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cuprim/runtime/gpu.hpp>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bench {

double row::best(const std::vector<std::string>& names) const {
  double least = std::numeric_limits<double>::infinity();
  for (const timing& peer : peers) {
    if (std::count(names.begin(), names.end(), peer.name) != 0)
      least = std::min(least, peer.seconds);
  }
  if (std::isinf(least)) throw std::logic_error("no such peer in " + name);
  return least;
}

row slowest_kind(const std::string& name, std::vector<timing> peers,
                 const std::vector<timing>& kinds) {
  double slowest = 0;
  for (const timing& kind : kinds) slowest = std::max(slowest, kind.seconds);
  peers.insert(peers.end(), kinds.begin(), kinds.end());
  return {name, slowest, peers};
}

void report::add(row result) {
  const auto is_missing = [](const timing& peer) { return std::isinf(peer.seconds); };
  result.peers.erase(std::remove_if(result.peers.begin(), result.peers.end(), is_missing),
                     result.peers.end());
  std::printf("  %-34s %9.4f ms", result.name.c_str(), 1e3 * result.seconds);
  for (const timing& peer : result.peers) {
    std::printf(" | %s %8.4f %6.2fx", peer.name.c_str(), 1e3 * peer.seconds,
                peer.seconds / result.seconds);
  }
  std::printf("\n");
  std::fflush(stdout);
  rows_.push_back(std::move(result));
}

double report::mean_speedup(const std::vector<std::string>& peers) const {
  double logs = 0;
  for (const row& each : rows_) logs += std::log(each.best(peers) / each.seconds);
  return std::exp(logs / static_cast<double>(rows_.size()));
}

double report::least_speedup(const std::vector<std::string>& peers) const {
  return 1 / greatest([&](const row& each) { return each.seconds / each.best(peers); });
}

double report::speedup(const std::string& name, const std::string& peer) const {
  return greatest(
      [&](const row& each) { return each.name == name ? each.best({peer}) / each.seconds : 0; });
}

double report::greatest(const figure& of) const {
  double most = -std::numeric_limits<double>::infinity();
  for (const row& each : rows_) most = std::max(most, of(each));
  return most;
}

double report::greatest_lag(const std::string& peer, double share) const {
  return greatest([&](const row& each) {
    const double theirs = each.best({peer});
    return (each.seconds - theirs) / std::max(3e-6, share * theirs);
  });
}

namespace {

std::string bound_text(const char* relation, double bound) {
  std::ostringstream text;
  text << relation << bound;
  return text.str();
}

}  // namespace

void report::ratios_at_most(const std::string& timed, const std::string& peer, double mean,
                            double most) {
  at_most(timed + ": mean time over " + peer + "'s", mean_speedup({timed}) / mean_speedup({peer}),
          mean);
  at_most(timed + ": most time over " + peer + "'s",
          greatest([&](const row& each) { return each.best({timed}) / each.best({peer}); }), most);
}

void report::at_least(const std::string& name, double value, double bound) {
  judge({name, value, bound_text("at least ", bound), value >= bound});
}

void report::at_most(const std::string& name, double value, double bound) {
  judge({name, value, bound_text("at most ", bound), value <= bound});
}

void report::note(const std::string& name, double value) { judge({name, value, "", true}); }

void report::judge(verdict result) {
  std::printf("  => %s: %.3f", result.name.c_str(), result.value);
  if (!result.bound.empty()) {
    std::printf(" (target %s: %s)", result.bound.c_str(), result.met ? "met" : "MISSED");
  }
  std::printf("\n");
  verdicts_.push_back(std::move(result));
}

std::string report::json() const {
  std::ostringstream out;
  const char* separator = "\n";
  out << R"({"rows": [)";
  for (const row& each : rows_) {
    out << std::exchange(separator, ",\n") << R"(    {"name": ")" << each.name
        << R"(", "seconds": {"cuprim": )" << each.seconds;
    for (const timing& peer : each.peers) out << R"(, ")" << peer.name << R"(": )" << peer.seconds;
    out << "}}";
  }
  out << R"(], "figures": [)";
  separator = "\n";
  for (const verdict& each : verdicts_) {
    out << std::exchange(separator, ",\n") << R"(    {"name": ")" << each.name << R"(", "value": )"
        << each.value;
    if (!each.bound.empty()) {
      out << R"(, "target": ")" << each.bound << R"(", "met": )" << std::boolalpha << each.met;
    }
    out << "}";
  }
  out << "]}";
  return out.str();
}

std::vector<suite>& suites() {
  static std::vector<suite> all;
  return all;
}

std::string card_name() {
  if (cuprim::gpu_count() == 0) return "no GPU";
  cudaDeviceProp card{};
  CUPRIM_CHECK(cudaGetDeviceProperties(&card, 0));
  return card.name;
}

void require(bool correct, const std::string& what) {
  if (!correct) throw std::runtime_error("wrong result: " + what);
}

}  // namespace bench
