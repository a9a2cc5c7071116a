// Restates a problem as segments, or as weighted items from a table.
#include <algorithm>
#include <numeric>

#include "differential/problem.hpp"

namespace differential {
namespace {

/// Invalid indices become items before the first offset and after the last. A bad offset takes away
/// the items of its own bin and of all that follow.
void make_segments(dice& random, problem& task) {
  std::vector<number>& indices = task.indices;
  const number bins = task.bins;
  for (number& index : indices) index = task.is_valid(index) ? index : random.among({-1.0L, bins});
  std::sort(indices.begin(), indices.end());
  std::vector<number>& offsets = task.given_indices = {};
  for (std::size_t bin = 0; bin <= task.bins; ++bin)
    offsets.push_back(std::lower_bound(indices.begin(), indices.end(), bin) - indices.begin());
  task.has_fault = task.has_bad_offset = random.one_in(6);
  if (!task.has_fault) return;

  const number_type& type = *task.algorithm->index;
  const std::size_t first = random.below(offsets.size());
  const number falling = first == 0 ? -1 : offsets[first - 1] - 1;
  offsets[first] =
      type.stored(random.among<number>({falling, indices.size() + 1.0L, type.highest}));
  for (std::size_t i = first + 1; i < offsets.size() && !random.one_in(50); ++i)
    offsets[i] = random.below(indices.size() + 2);
  for (number& index : indices) index = index + 1 < first ? index : -1;
}

void make_fused(dice& random, problem& task) {
  const variant& algorithm = *task.algorithm;
  const std::size_t count = task.indices.size();
  const std::size_t stride = task.value_stride;
  const std::size_t table = count == 0 || random.one_in(40) ? 0 : 1 + random.below(count);
  task.given_values.resize(table == 0 ? 0 : (table - 1) * stride + task.width);
  const bool in_double =
      algorithm.value->bytes == 8 || (algorithm.out->is_float && algorithm.out->bytes == 8);
  const std::size_t odds = random.among<std::size_t>({2, 50, count + 1, SIZE_MAX, SIZE_MAX});
  const bool whole_weights = task.is_crowded_sum || random.one_in(2);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t head = 0; head < task.heads; ++head)
      task.weights.push_back(
          static_cast<float>(whole_weights ? random.below(4) - 1.0 : random.unit()));
    if (table == 0 || random.one_in(odds)) {
      task.sources.push_back(random.among<number>({-1, table + 0.0L, INT32_MAX, INT32_MIN}));
      // Items that lie outside every segment are never read.
      task.has_fault |= task.is_valid(task.indices[i]) || (algorithm.forms & in_segments) == 0;
      task.indices[i] = -1;
      continue;
    }
    const std::size_t source = random.below(table);
    task.sources.push_back(source);
    for (std::size_t j = 0; j < task.width; ++j) {
      const auto weight =
          static_cast<float>(task.weights[i * task.heads + j * task.heads / task.width]);
      const number item = task.given_values[source * stride + j];
      task.values[i * stride + j] =
          in_double ? weight * static_cast<double>(item) : weight * static_cast<float>(item);
    }
  }
}

}  // namespace

void put_in_form(dice& random, problem& task) {
  const unsigned forms = task.algorithm->forms;
  task.given_indices = task.indices;
  task.given_values = task.values;
  task.has_fault = !std::all_of(task.indices.begin(), task.indices.end(),
                                [&](number index) { return task.is_valid(index); });
  const bool has_dots = task.algorithm->kind == effect::row_dots;
  if ((forms & by_heads) != 0 || has_dots) task.heads = std::gcd(task.width, 1 + random.below(12));
  for (std::size_t i = 0; has_dots && i < task.indices.size() * task.width; ++i)
    task.weights.push_back(static_cast<float>(random.unit() - 0.5));
  if ((forms & in_segments) != 0) make_segments(random, task);
  if ((forms & fused) != 0) make_fused(random, task);
}

}  // namespace differential
