// Takes host data through the GPU a chunk at a time. One host thread cannot fill pinned memory as
// fast as the bus empties it, so several share the chunks. Each has two slots, and fills one while
// the other's copies and kernel run.
#pragma once

#include <atomic>
#include <cstddef>
#include <cuprim/runtime/detail/chunk_slot.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <cuprim/runtime/staged.hpp>

namespace cuprim::detail {

inline constexpr unsigned max_pipeline_threads = 16;

/// A smaller chunk costs more to queue than to copy.
inline constexpr std::size_t min_chunk_bytes = std::size_t{256} << 10U;

/// Calls `queue(slot, first, count)` for chunks that cover [0, total), in any order and on several
/// threads, and returns when their work is done. A chunk has `bytes_each` for each position, in
/// as many as `arrays` device arrays from the slot, or in the caller's own memory if that is 0. The
/// chunks come after the work in the executor's stream. Whatever can run out is allocated before
/// the first chunk.
template <class Queue>
void for_each_chunk(const fed_gpu& executor, std::size_t total, std::size_t arrays,
                    std::size_t bytes_each, const Queue& queue) {
  if (total == 0) return;
  const std::size_t padding = (arrays + 1) * chunk_slot::alignment;
  if (bytes_each + padding > chunk_slot::bytes) {
    throw_argument_error({"staged: ", bytes_each, " bytes for each element do not fit a chunk"});
  }
  const unsigned threads = lesser(cpu{}.threads(), max_pipeline_threads);
  const std::size_t length =
      bytes_each == 0
          ? total
          : lesser(greater(total / (2 * threads), ceil_div(min_chunk_bytes, bytes_each)),
                   lesser((chunk_slot::bytes - padding) / bytes_each, total));
  const std::size_t chunks = ceil_div(total, length);
  const auto workers = static_cast<unsigned>(lesser(ceil_div(chunks, 2), threads));
  const std::size_t slot_count = lesser(chunks, 2 * workers);
  const std::size_t stride =
      arrays == 0 ? 0
                  : (length * bytes_each + padding) / chunk_slot::alignment * chunk_slot::alignment;

  const device_guard guard(executor.device());
  device_buffer<char> memory(executor, slot_count * stride);
  gpu_internals::wait(executor);
  chunk_slot::lease leases[2 * max_pipeline_threads];
  for (std::size_t i = 0; i < slot_count; ++i) leases[i] = chunk_slot::acquire();
  context_handle context = current_context();

  std::atomic<std::size_t> taken{0};
  detail::run_workers(workers, [&](unsigned worker) {
    const context_scope scope(context);
    const std::size_t pair[] = {2 * worker, lesser(slot_count - 1, 2 * worker + 1)};
    for (std::size_t turn = 0;; ++turn) {
      const std::size_t which = pair[turn % 2];
      leases[which]->finish();
      const std::size_t chunk = taken++;
      if (chunk >= chunks) return leases[pair[1 - turn % 2]]->finish();
      leases[which]->begin(memory.data() + which * stride);
      queue(*leases[which], chunk * length, lesser(length, total - chunk * length));
    }
  });
}

}  // namespace cuprim::detail
