// The host threads behind the cpu executor. Starting threads for each call would cost as much as a
// million elements of work, so they are kept, asleep, for the life of the process.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

namespace cuprim::detail {

/// A template, so that files that never use it do not spend time compiling it.
template <class = void>
class thread_pool {
 public:
  using task = void (*)(const void* context, unsigned part);

  /// Never destroyed, so that it can be used after main() returns.
  static thread_pool& instance() {
    static std::atomic<thread_pool*> current{nullptr};
#if __has_include(<pthread.h>)
    // A forked child has none of the threads, so it starts a pool of its own.
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
#endif
    thread_pool* pool = current;
    if (pool != nullptr) return *pool;
    auto fresh = std::make_unique<thread_pool>();
    return current.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
  }

  /// Runs each part once. The caller takes parts too, so calls may nest and need no free thread.
  void run(unsigned parts, const void* context, task function) {
    job mine{function, context, parts};
    std::unique_lock<std::mutex> lock(mutex_);
    grow_to(parts - 1);
    *link_to(nullptr) = &mine;
    work_arrived_.notify_all();
    while (mine.started < parts) run_part(mine, lock);
    job_ended_.wait(lock, [&] { return mine.ended == parts; });
    if (mine.failure) std::rethrow_exception(mine.failure);
  }

 private:
  struct job {
    task function;
    const void* context;
    unsigned parts;
    unsigned started = 0;
    unsigned ended = 0;
    std::exception_ptr failure = nullptr;
    job* next = nullptr;
  };

  job** link_to(const job* work) {
    job** link = &open_jobs_;
    while (*link != work) link = &(*link)->next;
    return link;
  }

  void grow_to(unsigned threads) try {
    for (; threads_ < threads; ++threads_) std::thread([this] { serve(); }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
  }

  [[noreturn]] void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return open_jobs_ != nullptr; });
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

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable job_ended_;
  job* open_jobs_ = nullptr;  // those with parts not yet started, oldest first
  unsigned threads_ = 0;
};

}  // namespace cuprim::detail
