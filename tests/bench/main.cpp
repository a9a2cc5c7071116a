// Usage: cuprim_bench [FILTER...] [--json FILE]
// Runs the suites whose names contain a FILTER. A missed target is reported, but is no failure.
#include <algorithm>
#include <cstdio>
#include <cuprim/runtime/gpu.hpp>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "report.hpp"

namespace {

std::vector<bench::suite> select(const std::vector<std::string>& filters) {
  std::vector<bench::suite> chosen;
  std::string names;
  for (const bench::suite& suite : bench::suites()) {
    const std::string name = suite.name;
    names += " " + name;
    const auto matches = [&](const std::string& filter) {
      return name.find(filter) != std::string::npos;
    };
    if (filters.empty() || std::any_of(filters.begin(), filters.end(), matches)) {
      chosen.push_back(suite);
    }
  }
  if (chosen.empty()) throw std::runtime_error("no suite matches; the suites are:" + names);
  return chosen;
}

void save(const std::string& results, const std::string& json_path) {
  std::ofstream json(json_path);
  json << R"({"card": ")" << bench::card_name() << R"(", "suites": {)" << results << "\n}}\n";
  if (!json.flush()) throw std::runtime_error("cannot write " + json_path);
}

void run(const std::vector<std::string>& filters, const std::string& json_path) {
  const std::vector<bench::suite> chosen = select(filters);
  // Appending proves that the path can be written, and keeps the last results until there are new.
  if (!json_path.empty() && !std::ofstream(json_path, std::ios::app)) {
    throw std::runtime_error("cannot write " + json_path);
  }
  std::printf("%s. Each line: cuprim's time | a peer's time in ms, and its ratio to cuprim's.\n",
              bench::card_name().c_str());
  std::string results;
  for (const bench::suite& suite : chosen) {
    if (suite.needs_gpu && cuprim::gpu_count() == 0) {
      std::printf("%s: skipped, no GPU\n", suite.name);
      continue;
    }
    std::printf("%s\n", suite.name);
    bench::report report;
    suite.run(report);
    results +=
        std::string(results.empty() ? "" : ",") + "\n  \"" + suite.name + "\": " + report.json();
    // A run that is interrupted keeps the suites that it finished.
    if (!json_path.empty()) save(results, json_path);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> filters;
  std::string json_path;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--json" && i + 1 < argc) {
      json_path = argv[++i];
    } else if (argument.rfind('-', 0) == 0) {
      throw std::runtime_error("usage: cuprim_bench [FILTER...] [--json FILE]");
    } else {
      filters.push_back(argument);
    }
  }
  run(filters, json_path);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
