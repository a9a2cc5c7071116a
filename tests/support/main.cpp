// Runs doctest so that a test that did not run never looks as if it passed.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#ifndef CUPRIM_TEST_HOST_ONLY
#include <cuprim/runtime/gpu.hpp>
#endif

namespace {

bool ran_nothing = false;

struct run_counter : doctest::IReporter {
  explicit run_counter(const doctest::ContextOptions& /*options*/) {}

  void test_run_end(const doctest::TestRunStats& stats) override {
    ran_nothing = stats.numTestCasesPassingFilters == 0;
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
};

REGISTER_LISTENER("run_counter", 1, run_counter);

bool has_gpu() {
#ifdef CUPRIM_TEST_HOST_ONLY
  return false;
#else
  return cuprim::gpu_count() > 0;
#endif
}

}  // namespace

int main(int argc, char** argv) {
  bool gpu_only = false;
  bool cpu_only = false;
  for (int i = 1; i < argc; ++i) {
    gpu_only = gpu_only || std::string(argv[i]) == "--test-suite=gpu";
    cpu_only = cpu_only || std::string(argv[i]) == "--test-suite=cpu";
  }

  doctest::Context context(argc, argv);
  if (!cpu_only && !has_gpu()) {
    const char* const required = std::getenv("CUPRIM_REQUIRE_GPU");
    if (required != nullptr && std::string(required) == "1") {
      std::puts("No GPU found, and CUPRIM_REQUIRE_GPU=1.");
      return 1;
    }
    std::puts("No GPU found: the gpu suite is skipped.");
    if (gpu_only) return 77;
    context.addFilter("test-suite-exclude", "gpu");
  }
  const int status = context.run();
  if (ran_nothing) std::puts("No test matches the filters.");
  return ran_nothing ? 1 : status;
}
