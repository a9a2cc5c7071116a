// The host threads behind the cpu executor. Starting threads for each call would cost as much as a
// million elements of work, so they are kept, asleep, until the program ends or the shared library
// that holds their code is unloaded.
//
// Windows is the exception. A DLL that waits for a thread while it is being unloaded waits for
// ever, so there each call has threads of its own.
#pragma once

#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <cuprim/core/config.hpp>
#include <cuprim/runtime/detail/at_unload.hpp>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace cuprim::detail {

inline long process_id() {
#ifndef _WIN32
  return getpid();
#else
  return 0;
#endif
}

/// A template, so that files that never use it do not spend time compiling it.
template <class = void>
class CUPRIM_DETAIL_LOCAL thread_pool {
 public:
  using task = void (*)(const void* context, unsigned part);

  /// Runs each part once, in the caller's floating-point mode. The caller takes parts too, so calls
  /// may nest and need no free thread.
  static void run(unsigned parts, const void* context, task function) {
    job mine{function, context, parts};
    std::fegetenv(&mine.float_mode);
#ifdef _WIN32
    thread_pool own;
    own.share(mine);
    own.join_threads();
#else
    ++state.callers;
    thread_pool* const pool = state.current_pool();
    if (pool != nullptr) pool->share(mine);
    --state.callers;
#endif
    for (unsigned part = mine.started; part < parts; ++part) function(context, part);
    if (mine.failure) std::rethrow_exception(mine.failure);
  }

 private:
  struct job {
    task function;
    const void* context;
    unsigned parts;
    std::fenv_t float_mode{};
    unsigned started = 0;
    unsigned ended = 0;
    std::exception_ptr failure = nullptr;
    job* next = nullptr;
  };

  /// It takes no lock, since a forked child would inherit one that is held and never see it freed.
  struct process_state {
    std::atomic<thread_pool*> pool{nullptr};
    std::atomic<unsigned> callers{0};
    std::atomic<bool> closed{false};

    /// Null once closed, or with no memory for one; the caller then works alone.
    thread_pool* current_pool() {
      if (closed) return nullptr;
      thread_pool* seen = pool;
      // A forked child has none of its parent's threads, so it starts a pool of its own.
      if (seen != nullptr && seen->process_ == process_id()) return seen;
      auto* const fresh = new (std::nothrow) thread_pool;
      if (fresh == nullptr || pool.compare_exchange_strong(seen, fresh)) return fresh;
      delete fresh;
      return seen;
    }
  };

  static void close() noexcept {
    state.closed = true;
    thread_pool* const last = state.pool;
    if (last == nullptr || last->process_ != process_id()) return;
    last->join_threads();
    if (state.callers == 0) delete last;
  }

  static inline process_state state;
  static inline const at_unload<close> closer{};

  // Naming `closer` is what makes the compiler create it.
  thread_pool() { static_cast<void>(&closer); }

  void share(job& work) noexcept {
    std::unique_lock<std::mutex> lock(mutex_);
    grow_to(work.parts - 1);
    *link_to(nullptr) = &work;
    work_arrived_.notify_all();
    while (work.started < work.parts) run_part(work, lock);
    job_ended_.wait(lock, [&] { return work.ended == work.parts; });
  }

  job** link_to(const job* work) {
    job** link = &open_jobs_;
    while (*link != work) link = &(*link)->next;
    return link;
  }

  void grow_to(unsigned threads) try {
    while (!state.closed && threads_.size() < threads)
      threads_.emplace_back(&thread_pool::serve, this);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
  }

  void join_threads() noexcept {
    std::unique_lock<std::mutex> lock(mutex_);
    std::vector<std::thread> threads = std::move(threads_);
    dismissed_ = true;
    work_arrived_.notify_all();
    lock.unlock();
    for (std::thread& each : threads) {
      // A user's function may have called exit() on one of them.
      each.get_id() == std::this_thread::get_id() ? each.detach() : each.join();
    }
  }

  void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return open_jobs_ != nullptr || dismissed_; });
      if (dismissed_) return;
      std::fesetenv(&open_jobs_->float_mode);
      run_part(*open_jobs_, lock);
    }
  }

  void run_part(job& work, std::unique_lock<std::mutex>& lock) {
    const unsigned part = work.started++;
    if (work.started == work.parts) *link_to(&work) = work.next;
    lock.unlock();
    std::exception_ptr failure;
    try {
      work.function(work.context, part);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!work.failure) std::swap(work.failure, failure);
    if (++work.ended == work.parts) job_ended_.notify_all();
  }

  const long process_ = process_id();
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable job_ended_;
  job* open_jobs_ = nullptr;  // those with parts not yet started, oldest first
  std::vector<std::thread> threads_;
  bool dismissed_ = false;
};

}  // namespace cuprim::detail
