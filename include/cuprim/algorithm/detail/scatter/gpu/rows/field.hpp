// One field's part in a block of the row kernel. Neighbouring lanes take neighbouring columns, so a
// row is read, added to the table and sent to the output in as few transactions as it can be.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/row_plan.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/column_reader.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>
#include <cuprim/atomic/detail/warp/merge.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// A warp's rows. Each has an entry in shared memory, which is `no_key` if the row is to be left
/// out. In a block that has no table, any other entry is a key. In one that has, it is a row of the
/// table, or else `missed` plus a key.
struct row_tile {
  static constexpr unsigned missed = 1U << 31U;

  std::size_t first;
  unsigned rows;
  unsigned warp;
  const unsigned* entries;
  bool has_runs;
  bool uses_table;
  bool is_in_table;  // every row is
  bool has_one_key;
};

template <class Field>
inline constexpr unsigned batch_of = row_batch(detail::greater(
    sizeof(typename Field::values_type::value_type), sizeof(typename Field::accumulator::partial)));

/// Column j of a key's replica r has slot `(row * replicas + r) * columns + j`. The rows that a
/// warp takes side by side use neighbouring replicas, and so different banks.
template <class Field, bool Alone>
class field_in_block {
  using accumulator = typename Field::accumulator;
  using values = typename Field::values_type;
  using item = keyed<typename accumulator::partial>;
  static constexpr int batch = batch_of<Field>;
  using whole_batch = std::make_integer_sequence<int, batch>;
  /// Beside other fields, most tiles are plain, and the path for the rest must not crowd them out
  /// of registers.
  static constexpr int general_batch = Alone ? batch : batch / 2;
  using any_batch = std::make_integer_sequence<int, general_batch>;
  using any_items = array<item, general_batch>;

  /// A lane's part in a tile.
  struct lane_column {
    unsigned column;  // in the block's strip
    unsigned offset;  // of its slot in a row of the table
    unsigned lanes;   // that share a row
    bool works;
  };

 public:
  __device__ field_in_block(const Field& field, const field_plan& plan, const row_block_plan& block,
                            char* storage, unsigned strip)
      : field_(field),
        plan_(plan),
        block_(block),
        tags_(reinterpret_cast<const unsigned*>(storage + block.tags_offset)),
        slots_(field.to.accumulator.make_slots(
            storage + plan.offset,
            {block.table_rows * plan.replicas * table_columns(), 1, 0, 0, plan.spill_slots, 0})),
        first_column_(std::size_t{strip} * block.strip_columns),
        columns_(static_cast<unsigned>(detail::lesser(
            field.width() - detail::lesser(field.width(), first_column_), table_columns()))) {}

  __device__ void clear(block_team team) { slots_.clear(team); }

  /// The whole warp calls it.
  __device__ void update(const row_tile& tile) {
    const unsigned lane = lane_id();
    const unsigned lanes = Field::has_rows ? plan_.lanes : 1;
    const unsigned step = Field::has_rows ? plan_.rows_per_step : warp_lanes;
    const unsigned own_row = Field::has_rows ? lane * plan_.lane_divisor >> 16U : lane;
    const unsigned own_column = lane - own_row * lanes;
    const unsigned replica = (tile.warp * step + own_row) & (plan_.replicas - 1);

    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned start = 0; start < columns_; start += lanes) {
      const unsigned column = lesser(start + own_column, columns_ - 1);
      const bool works = own_row < step && start + own_column < columns_;
      const column_reader<values> reader(field_.values, tile.first, first_column_ + column);
      const lane_column mine{column, replica * table_columns() + column, lanes, works};
      unsigned row = 0;
      if (is_plain(tile)) {
        CUPRIM_DETAIL_NO_UNROLL
        for (; row + batch * step <= tile.rows; row += batch * step) {
          const unsigned first = row + lesser(own_row, step - 1);
          take_whole(tile, mine, read_whole(tile, reader, first, step, whole_batch{}));
        }
      }
      CUPRIM_DETAIL_NO_UNROLL
      for (; row < tile.rows; row += general_batch * step) {
        take_any(tile, mine,
                 read(tile, reader, works ? row + own_row : tile.rows, step, any_batch{}));
      }
    }
  }

  /// The whole block calls it, once all its updates are done.
  __device__ void flush(block_team team) {
    slots_.settle(team);
    const unsigned stride = table_columns();
    for (unsigned i = team.rank; i < block_.table_rows * columns_; i += team.size) {
      const unsigned row = Field::has_rows ? i / columns_ : i;
      const unsigned column = i - row * columns_;
      const unsigned key = key_of(row);
      if (key == no_key) continue;
      field_.to.accumulator.flush(
          slots_, {row * plan_.replicas * stride + column, plan_.replicas, stride}, field_.to,
          field_.total_of(block_.window.begin + key, first_column_ + column));
    }
  }

 private:
  [[nodiscard]] __device__ unsigned table_columns() const {
    return Field::has_rows ? plan_.columns : 1;
  }
  [[nodiscard]] __device__ unsigned key_of(unsigned table_row) const {
    return block_.slot_step == 0 ? table_row : tags_[table_row];
  }

  /// Whether a tile needs no test for each row. Such tests would be half of the instructions, and
  /// the instructions take longer than the memory does.
  [[nodiscard]] __device__ static bool is_plain(const row_tile& tile) {
    return tile.is_in_table && (!tile.has_runs || (tile.has_one_key && !accumulator::may_refuse));
  }

  /// Every `step`th row of the tile from `row`.
  template <int... Each>
  [[nodiscard]] __device__ array<item, batch> read_whole(
      const row_tile& tile, const column_reader<values>& reader, unsigned row, unsigned step,
      std::integer_sequence<int, Each...> /*batch*/) const {
    const column_reader<values> from = reader.from(row);
    const unsigned* const entries = tile.entries + row;
    const typename values::value_type found[] = {from(Each * step)...};
    return {{item{entries[Each * step], field_.to.accumulator.lift(found[Each])}...}};
  }

  /// The same, in a batch that may be cut short. Rows beyond the tile read its last row again, and
  /// take the `no_key` that follows its entries, since a condition on each read would cost far
  /// more.
  template <int... Each>
  [[nodiscard]] __device__ any_items read(const row_tile& tile, const column_reader<values>& reader,
                                          unsigned row, unsigned step,
                                          std::integer_sequence<int, Each...> /*batch*/) const {
    const typename values::value_type found[] = {
        reader(lesser(row + Each * step, tile.rows - 1))...};
    return {{item{tile.entries[lesser(row + Each * step, tile.rows)],
                  field_.to.accumulator.lift(found[Each])}...}};
  }

  __device__ void take_any(const row_tile& tile, const lane_column& mine, any_items items) {
    if (tile.has_runs) merge(items, mine.lanes);
    if (tile.uses_table && !store(items, mine.offset)) return;
    field_.to.template commit_each<false>(first_total(mine), items, field_.pitch());
  }

  [[nodiscard]] __device__ std::size_t first_total(const lane_column& mine) const {
    return field_.total_of(block_.window.begin, first_column_ + mine.column);
  }

  /// Merges runs of one key: first along each lane, and then across the lanes that share a column.
  __device__ void merge(any_items& items, unsigned lanes) const {
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < general_batch; ++i) {
      if (items[i].key == items[i - 1].key &&
          field_.to.accumulator.combine(items[i].value, items[i - 1].value)) {
        items[i - 1].key = no_key;
      }
    }
    if (lanes > warp_lanes / 2) return;
    CUPRIM_DETAIL_UNROLL
    for (item& each : items.items)
      each = detail::merge_runs(field_.to.accumulator, each, lane_runs(each.key, lanes));
  }

  /// Adds what it can to the table, `offset` slots into its row there. Returns whether the warp has
  /// any left, and turns the entries of those into keys.
  __device__ bool store(any_items& items, unsigned offset) {
    const unsigned row_slots = plan_.replicas * table_columns();
    unsigned all_keys = no_key;
    CUPRIM_DETAIL_UNROLL
    for (item& each : items.items) {
      if (each.key < row_tile::missed && slots_.add(each.key * row_slots + offset, each.value))
        each.key = no_key;
      __syncwarp();  // see `combiner::store`
      all_keys &= each.key;
    }
    if (!__any_sync(full_warp, all_keys != no_key)) return false;
    CUPRIM_DETAIL_UNROLL
    for (item& each : items.items) {
      if (each.key < row_tile::missed) {
        each.key = key_of(each.key);
      } else if (each.key != no_key) {
        each.key -= row_tile::missed;
      }
    }
    return true;
  }

  /// As `take_any`, for a whole batch of a plain tile.
  __device__ void take_whole(const row_tile& tile, const lane_column& mine,
                             array<item, batch> items) {
    const unsigned row_slots = plan_.replicas * table_columns();
    unsigned refused = 0;
    const auto add = [&](int i) {
      if (!slots_.add(items[i].key * row_slots + mine.offset, items[i].value)) refused |= 1U << i;
    };
    if (!accumulator::may_refuse && tile.has_one_key) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < batch; ++i) field_.to.accumulator.combine(items[0].value, items[i].value);
      if (!mine.works) items[0].key = no_key;
      if (mine.lanes <= warp_lanes / 2)
        items[0] = detail::merge_runs(field_.to.accumulator, items[0],
                                      lane_runs(items[0].key, mine.lanes));
      if (items[0].key != no_key) add(0);
    } else if (mine.works) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) add(i);
    }
    // Refusals are rare, so they share one copy of `commit`, past which the items move in turn.
    CUPRIM_DETAIL_NO_UNROLL
    for (; refused != 0; refused >>= 1U) {
      if ((refused & 1U) != 0)
        field_.to.commit(first_total(mine) + key_of(items[0].key) * field_.pitch(), items[0].value);
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < batch; ++i) items[i - 1] = items[i];
    }
    __syncwarp();
  }

  const Field& field_;
  const field_plan& plan_;
  const row_block_plan& block_;
  const unsigned* tags_;
  typename accumulator::shared_slots slots_;
  std::size_t first_column_;
  unsigned columns_;  // that this field has in the block's strip
};

}  // namespace cuprim::detail
#endif
