// Plans an exact scatter in which blocks own their bins, and round them from shared memory. The
// bins are cut into equal buckets, and a block's share is some items and the one bucket that it
// takes from them. There are three ways to get shares:
//
//   a short input    each block has a bucket and a strip of the columns, and reads every item
//   few bins         there is one bucket, and each block has a part of the items or of the columns
//   otherwise        the items are sorted by bucket, unless they already are
//
// A bucket with too many items for one block is split among several. Only those have limbs in
// global memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/buckets.hpp>
#include <optional>

namespace cuprim::detail {

struct owner_request {
  std::size_t count;
  std::size_t bins;
  std::size_t width;
  unsigned planes;       // of a table that takes any term
  unsigned total_bytes;  // of one sum in global memory

  [[nodiscard]] unsigned expected_planes() const { return lesser(planes, tuning::expected_planes); }
  [[nodiscard]] std::size_t most_blocks() const {
    return ceil_div(count * width, tuning::min_owned_terms);
  }
};

struct owner_plan {
  unsigned count;
  unsigned bins;
  unsigned buckets;
  unsigned bucket_bins;
  unsigned blocks;
  unsigned strips;
  unsigned strip_columns;
  unsigned table_words;
  bool sorts;
  unsigned most_owned;   // a bucket with more items is split
  unsigned split_items;  // in each share of one that is
  unsigned most_split;
  unsigned* strategies_run;

  [[nodiscard]] unsigned most_shares() const { return buckets + count / split_items + most_split; }
};

/// Slots that a table keeps for copies of its hottest row, with its padding.
CUPRIM_HOST_DEVICE constexpr unsigned hot_slots(unsigned width) {
  return ceil_div(32U, width) * width;
}

/// How many rows a table of `words` holds.
CUPRIM_HOST_DEVICE constexpr unsigned table_rows(unsigned words, unsigned planes, unsigned width) {
  return (words / planes / 32 * 32 - hot_slots(width)) / width;
}

/// What the three ways share, for strips of so many columns.
inline owner_plan start_owner_plan(const device_limits& chip, const owner_request& request,
                                   std::size_t columns) {
  owner_plan plan{};
  plan.count = plan.most_owned = plan.split_items = static_cast<unsigned>(request.count);
  plan.bins = static_cast<unsigned>(request.bins);
  plan.strips = static_cast<unsigned>(ceil_div(request.width, columns));
  plan.strip_columns = static_cast<unsigned>(columns);
  plan.table_words = (tuning::usual_table_bytes(chip) + tuning::spare_shared_bytes) / 4 - 4;
  return plan;
}

/// The narrowest strips leave each block the fewest terms to read, and spread out a hot bin.
inline std::optional<owner_plan> plan_short_owners(const device_limits& chip,
                                                   const owner_request& request) {
  const std::size_t columns = ceil_div(request.width, chip.multiprocessors);
  if (columns > tuning::max_owned_width || request.count * columns > tuning::max_reread_terms)
    return {};
  owner_plan plan = start_owner_plan(chip, request, columns);
  plan.bucket_bins = ceil_div(plan.bins, chip.multiprocessors / plan.strips);
  if (plan.bucket_bins >
      table_rows(plan.table_words, request.expected_planes(), plan.strip_columns))
    return {};
  plan.buckets = ceil_div(plan.bins, plan.bucket_bins);
  plan.blocks = plan.buckets * plan.strips;
  // A kernel starts sooner if it need not ask for its shared memory. The last strip may be
  // narrower, but no strip has more hot slots than a row and a warp together.
  const unsigned cells = (plan.bucket_bins + 1) * plan.strip_columns + 31;
  plan.table_words = lesser(greater(request.planes * round_up(cells, 32), 2048), plan.table_words);
  return plan;
}

inline std::optional<owner_plan> plan_one_bucket(const device_limits& chip,
                                                 const owner_request& request) {
  owner_plan plan = start_owner_plan(chip, request, request.width);
  const unsigned planes = request.expected_planes();
  const auto fit = [&](unsigned columns) { return table_rows(plan.table_words, planes, columns); };
  // The fewest strips of which a table holds every bin.
  unsigned columns = plan.strip_columns;
  while (columns > tuning::min_owned_strip && plan.bins > fit(columns))
    columns = round_up(ceil_div(columns, 2U), tuning::min_owned_strip);
  if (plan.bins <= fit(columns) &&
      ceil_div(request.width, columns) <= lesser(tuning::max_owned_strips, chip.multiprocessors)) {
    plan = start_owner_plan(chip, request, columns);
  } else if (planes != request.planes ||
             plan.bins > fit(plan.strip_columns) * tuning::max_owner_passes) {
    return {};  // a guess at the limbs may be wrong by many passes, so those bins must fit at once
  }
  plan.bucket_bins = plan.bins;
  plan.buckets = plan.most_split = 1;
  const auto shares =
      static_cast<unsigned>(lesser(request.most_blocks(), chip.multiprocessors / plan.strips));
  plan.split_items = round_up(ceil_div(plan.count, shares), 32);
  plan.blocks = ceil_div(plan.count, plan.split_items) * plan.strips;
  return plan;
}

inline std::optional<owner_plan> plan_sorting_owners(const device_limits& chip,
                                                     const owner_request& request) {
  if (request.bins / tuning::max_owned_cells_per_term > request.count) return {};
  owner_plan plan = start_owner_plan(chip, request, request.width);
  const unsigned width = plan.strip_columns;
  const unsigned planes = request.expected_planes();
  const std::size_t fewest = lesser(request.most_blocks(), tuning::min_owned_buckets(chip));
  // A bucket should fit a table, with room to spare if the limbs are a guess.
  const unsigned roomy = table_rows(plan.table_words, lesser(request.planes, 2 * planes), width);
  unsigned shift = 0;
  while (2U << shift <= roomy && ceil_div(plan.bins, 2U << shift) >= fewest) ++shift;
  while (ceil_div(plan.bins, 1U << shift) > max_buckets) ++shift;
  if (width >= tuning::min_sorted_width(request.total_bytes) &&
      1U << shift > table_rows(plan.table_words, planes, width))
    return {};
  plan.sorts = true;
  plan.bucket_bins = 1U << shift;
  plan.buckets = ceil_div(plan.bins, plan.bucket_bins);
  plan.blocks = chip.multiprocessors;
  const std::size_t affordable =
      tuning::max_shared_limb_bytes / request.total_bytes / width / plan.bucket_bins;
  const auto least_items = static_cast<unsigned>(4 * tuning::min_owned_terms / width);
  plan.most_owned = greater(
      ceil_div(plan.count, static_cast<unsigned>(lesser(affordable + 1, chip.multiprocessors))),
      least_items);
  plan.split_items =
      round_up(greater(plan.count / (2 * chip.multiprocessors), least_items / 2), bucket_alignment);
  plan.most_split = lesser(plan.count / (plan.most_owned + 1), plan.buckets);
  return plan;
}

/// Nothing, if the rows are better sorted, or the limbs better kept in global memory.
inline std::optional<owner_plan> plan_owners(const device_limits& chip,
                                             const owner_request& request) {
  if (request.count == 0 || request.width == 0 || request.bins == 0 ||
      request.count > max_per_block ||
      request.bins > std::size_t{max_buckets} << (8 * sizeof(bucket_key))) {
    return {};
  }
  const auto rereading = plan_short_owners(chip, request);
  if (rereading && request.count * rereading->strip_columns <= tuning::cheap_reread_terms)
    return rereading;
  if (request.width > tuning::max_owned_width) return {};
  if (auto plan = plan_one_bucket(chip, request)) return plan;
  return rereading ? rereading : plan_sorting_owners(chip, request);
}

}  // namespace cuprim::detail
