#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <atomic>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/core/span.hpp>
#include <thread>
#include <type_traits>

namespace cuprim {

/// Runs algorithms on host data, on host threads, and returns when they are done. It needs no GPU,
/// driver or CUDA library.
class cpu {
 public:
  static constexpr detail::space memory_space = detail::space::host;

  /// Uses up to one thread for each hardware thread.
  cpu() : threads_(hardware_threads()) {}

  /// Uses up to `threads` threads; 0 is as `cpu{}`. Throws `argument_error` if it is negative or
  /// above 65536.
  template <class Count, std::enable_if_t<detail::is_integer<Count>, int> = 0>
  explicit cpu(Count threads)
      : threads_(threads == 0 ? hardware_threads() : static_cast<unsigned>(threads)) {
    if (static_cast<unsigned long long>(threads) > 65536) {
      detail::throw_argument_error({"cpu: cannot use ", threads, " threads"});
    }
  }

  [[nodiscard]] unsigned threads() const noexcept { return threads_; }

  /// There is never anything to wait for. It lets one template serve every executor.
  void sync() const noexcept {}

 private:
  CUPRIM_DETAIL_LOCAL static unsigned hardware_threads() {
    // A static that is computed takes a lock, which a child forked at that moment would find held.
    static std::atomic<unsigned> count{0};
    if (count == 0) count = detail::greater(std::thread::hardware_concurrency(), 1);
    return count;
  }

  unsigned threads_;
};

}  // namespace cuprim
