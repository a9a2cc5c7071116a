// The tally of sums, counts and reductions, which fold their values into what the output holds.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/tasks/task.hpp>
#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/owners/launcher.hpp>
#include <cuprim/algorithm/detail/scatter/grouping/choice.hpp>
#include <cuprim/algorithm/detail/scatter/grouping/grouped.hpp>
#include <cuprim/algorithm/detail/scatter/totals.hpp>
#include <optional>
#include <tuple>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// For an accumulator whose total is the output's own type.
template <class Executor, class Accumulator, class Values, class Out>
class tally_in_place {
 public:
  tally_in_place(const Executor& /*executor*/, const Accumulator& accumulator, const Values& values,
                 const Out& out)
      : field_{{accumulator, {detail::first_cell(out), out.size() * detail::stride_of(out)}},
               values,
               detail::stride_of(out)} {}

  [[nodiscard]] bool can_share_pass() const { return true; }
  auto begin(const Executor& /*executor*/) const { return std::tuple(field_); }
  template <class Input>
  void end(const Executor& /*executor*/, const Input& /*input*/) const {}

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    detail::run_one_pass(executor, input, *this);
  }

 private:
  field<destination<Accumulator>, Values> field_;
};

/// For any other: the totals are made in scratch memory, and then folded into the output.
template <class Executor, class Accumulator, class Values, class Out>
class tally_in_scratch {
 public:
  tally_in_scratch(const Executor& executor, const Accumulator& accumulator, const Values& values,
                   const Out& out)
      : values_(values),
        out_(out),
        totals_(executor, accumulator, detail::cell_count(values), detail::cell_count(out),
                in_parts::if_needed) {}

  [[nodiscard]] bool can_share_pass() const { return totals_.parts() == 1; }
  auto begin(const Executor& executor) { return std::tuple(begin_part(executor, 0)); }
  template <class Input>
  void end(const Executor& executor, const Input& /*input*/) const {
    end_part(executor, 0);
  }

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    const std::size_t width = detail::greater(detail::width_of(values_), 1);
    for (std::size_t part = 0; part < totals_.parts(); ++part) {
      const slice cells = totals_.cells_in_part(part);
      detail::scatter_fields(executor, input, {cells.begin / width, ceil_div(cells.end, width)},
                             begin_part(executor, part));
      end_part(executor, part);
    }
  }

 private:
  auto begin_part(const Executor& executor, std::size_t part) const {
    totals_.clear(executor, part);
    return detail::make_field(totals_.part(part), values_, detail::width_of(values_));
  }

  void end_part(const Executor& executor, std::size_t part) const {
    const finish_totals<Executor, Accumulator, cells_in<Out>> finish{totals_.part(part),
                                                                     detail::cells_of(out_)};
    detail::run_for_each(executor, finish.threads(), finish);
  }

  Values values_;
  Out out_;
  scratch_totals<Executor, Accumulator> totals_;
};

template <class Executor, class Accumulator, class Values, class Out>
using scattered_tally = std::conditional_t<scratch_total_bytes<Accumulator, Out> == 0,
                                           tally_in_place<Executor, Accumulator, Values, Out>,
                                           tally_in_scratch<Executor, Accumulator, Values, Out>>;

/// For rows that may be wide enough to be grouped, which needs no totals and a pass of its own.
template <class Executor, class Accumulator, class Values, class Out>
class tally_of_wide_rows {
  using scattered = scattered_tally<Executor, Accumulator, Values, Out>;

 public:
  tally_of_wide_rows(const Executor& executor, const Accumulator& accumulator, const Values& values,
                     const Out& out) {
    if (detail::prefers_grouping<Accumulator, Values>(executor, values.size(), values.width,
                                                      out.size(),
                                                      scratch_total_bytes<Accumulator, Out>)) {
      grouped_.emplace(executor, accumulator, values, out);
    } else {
      scattered_.emplace(executor, accumulator, values, out);
    }
  }

  [[nodiscard]] bool can_share_pass() const { return scattered_ && scattered_->can_share_pass(); }
  auto begin(const Executor& executor) { return scattered_->begin(executor); }
  template <class Input>
  void end(const Executor& executor, const Input& input) const {
    scattered_->end(executor, input);
  }

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    if (scattered_) return scattered_->run_alone(executor, input);
    grouped_->run(executor, input.indices, input.reporter);
  }

 private:
  std::optional<scattered> scattered_;
  std::optional<grouped_scatter<Executor, Accumulator, Values, Out>> grouped_;
};

#ifdef __CUDACC__
/// An exact sum of floats on `gpu`, by blocks that own their bins wherever there is a plan and the
/// memory for that.
template <class Accumulator, class Values, class Out, class General>
class exact_passes {
 public:
  exact_passes(const gpu& executor, const Accumulator& accumulator, const Values& values,
               const Out& out)
      : owners_(owners::take(executor, values, out)) {
    if (!owners_) general_.emplace(executor, accumulator, values, out);
  }

  template <class Input>
  void run_alone(const gpu& executor, const Input& input) {
    owners_ ? owners_->run(executor, input.indices, input.reporter)
            : general_->run_alone(executor, input);
  }

 private:
  using owners = owned_scatter<typename Accumulator::wide, Values, Out>;

  std::optional<owners> owners_;
  std::optional<General> general_;
};
#endif

template <class Executor, class Accumulator, class Values>
inline constexpr bool has_owners =
    std::is_same_v<Executor, gpu> && is_exact<Accumulator> && is_float<typename Values::value_type>;

template <bool MayGroup = true, class Executor, class Accumulator, class Values, class Out>
auto make_fold_tally(const Executor& executor, const Accumulator& accumulator, const Values& values,
                     const Out& out) {
  using general = std::conditional_t<MayGroup && detail::may_group<Executor, Values>(),
                                     tally_of_wide_rows<Executor, Accumulator, Values, Out>,
                                     scattered_tally<Executor, Accumulator, Values, Out>>;
#ifdef __CUDACC__
  if constexpr (has_owners<Executor, Accumulator, Values>) {
    return tally_apart<exact_passes<Accumulator, Values, Out, general>>(executor, accumulator,
                                                                        values, out);
  } else
#endif
  {
    return general(executor, accumulator, values, out);
  }
}

/// Combines values by `Op`, which may be `exact_add`.
template <class Op>
struct fold_kind : basic_kind {
  static constexpr bool adds = is_one_of<Op, op::add, exact_add>;

  Op op;

  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::first_of(std::is_same_v<Op, exact_add> ? check_exact<Out> : check_reduction<Op, Out>,
                       detail::unless(can_convert<Out, Value>, misuse::not_convertible));

  template <class Executor, class Values, class Out>
  [[nodiscard]] auto tally(const Executor& executor, const Values& values, const Out& out) const {
    using value = typename Values::value_type;
    return detail::make_fold_tally(
        executor, detail::choose_accumulator<Executor, typename Out::value_type, value>(op), values,
        out);
  }
};

struct count_kind : basic_kind {
  template <class Out, class Count = typename Out::value_type>
  static constexpr misuse check_output = detail::unless(
      !is_rows<Out> && (is_integer<Count> || is_one_of<Count, float, double>), misuse::count_type);

  template <class Executor, class Ones, class Out>
  [[nodiscard]] auto tally(const Executor& executor, const Ones& ones, const Out& out) const {
    using count = typename Out::value_type;
    return detail::make_fold_tally(executor, count_accumulator<count, Executor>{}, ones, out);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
