// The pool behind `cpu`: floating-point modes, and forks.
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>

#include "support/test.hpp"

namespace {

/// The sum of 1 and 2^-30 in float, from each of four threads.
std::vector<float> sums_on_pool() {
  constexpr std::size_t share = 1 << 16;
  std::vector<float> sums(4);
  std::atomic<int> arrived{0};
  cuprim::for_each_index(cuprim::cpu{4}, 4 * share, [&](std::size_t i) {
    if (i % share != 0) return;
    for (++arrived; arrived < 4;) std::this_thread::yield();
    const volatile float small = 0x1p-30F;
    sums[i / share] = 1 + small;
  });
  return sums;
}

}  // namespace

CPU_TEST("each call runs in its caller's floating-point mode") {
  for (const int mode : {FE_UPWARD, FE_TONEAREST, FE_UPWARD}) {
    std::fesetround(mode);
    const std::vector<float> sums = sums_on_pool();
    std::fesetround(FE_TONEAREST);
    CHECK_SAME(sums, std::vector<float>(4, mode == FE_UPWARD ? 1 + 0x1p-23F : 1));
  }
}

CPU_TEST("a forked child has threads of its own, and can exit") {
  sums_on_pool();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    std::exit(sums_on_pool() == std::vector<float>(4, 1) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
