// Forks while another thread is inside the process's first `cpu` call. The C library functions that
// set-up calls are replaced by ones that fork, so the fork lands inside any lock held around them.
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cuprim/algorithm.hpp>
#include <thread>
#include <vector>

namespace {

thread_local bool forks_here = false;
int forks = 0;
int failures = 0;

bool counts_right() {
  std::vector<int> count(1);
  cuprim::bincount(cuprim::cpu{cuprim::cpu{}.threads()}, std::vector<int>(1 << 18), count);
  return count[0] == 1 << 18;
}

void fork_from_another_thread() {
  if (!forks_here) return;
  std::thread([] {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      _exit(counts_right() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ++forks;
    if (status != 0) ++failures;
  }).join();
}

}  // namespace

// NOLINTBEGIN: these replace the C library's
extern "C" int get_nprocs() noexcept {
  fork_from_another_thread();
  return 4;
}

extern "C" pid_t getpid() noexcept {
  fork_from_another_thread();
  return static_cast<pid_t>(syscall(SYS_getpid));
}
// NOLINTEND

int main() try {
  forks_here = true;
  const bool right = counts_right();
  forks_here = false;
  std::printf("%d of %d children hung or failed\n", failures, forks);
  return right && forks != 0 && failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
