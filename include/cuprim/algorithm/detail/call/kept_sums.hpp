// What `exact_sums` and `fixed_sums` share: totals that are kept from call to call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/host_read.hpp>
#include <cuprim/algorithm/detail/call/whole_sum.hpp>
#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/scatter.hpp>
#include <cuprim/atomic/detail/sums/view.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

struct sums_internals;

inline namespace CUPRIM_DETAIL_COMPILER {
/// As a default template argument, it keeps apart the members that differ by compiler.
struct this_compiler {
#ifdef __CUDACC__
  static constexpr bool launches = true;
#else
  static constexpr bool launches = false;
#endif
};
}  // namespace CUPRIM_DETAIL_COMPILER

/// Sums learn their executor at run time. The compiler checks a call as if it were this one.
template <class... Ranges>
using likely_executor = std::conditional_t<((space_of<Ranges> == space::device) || ...), gpu, cpu>;

template <class Sums, class Out>
struct round_bin {
  destination<Sums> from;
  Out* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    from.accumulator.round(from.bins(bin), out[bin]);
  }
};

template <class Sums>
struct merge_bin {
  destination<Sums> to;
  dense_bins<std::int64_t> theirs;
  bool subtracts;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    to.accumulator.merge(to.bins(bin), theirs(bin), subtracts);
  }
};

template <class Sums>
struct normalize_bin {
  dense_bins<std::int64_t> bins;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const { Sums::normalize(bins(bin)); }
};

/// The sums live in the memory of the executor that they are made with, and the members run there.
/// Data in the other kind of memory is an `argument_error`. Made with `staged`, they live on the
/// GPU, take host data, and the members wait.
template <class View, class Sums>
class kept_sums {
  using term = typename Sums::term;
  static constexpr bool is_exact = detail::is_exact<typename Sums::unmarked>;

 public:
  kept_sums(kept_sums&& other) noexcept { *this = std::move(other); }
  kept_sums& operator=(kept_sums&& other) noexcept {
    cpu_ = other.cpu_;
    gpu_ = std::exchange(other.gpu_, nullptr);
    is_staged_ = std::exchange(other.is_staged_, false);
    words_ = std::exchange(other.words_, nullptr);
    view_ = std::exchange(other.view_, View{});
    return *this;
  }

  [[nodiscard]] std::size_t size() const noexcept { return view_.size(); }

  /// For kernels on the executor's stream or, on `cpu`, for host threads.
  [[nodiscard]] View view() noexcept { return view_; }

  /// Adds `values[i]` to bin `indices[i]` for every i. For rows or vectors of width w, column j of
  /// bin b is sum `b * w + j`, and w must divide `size()`. Errors are those of `scatter_add`.
  template <class Indices, class Values, class Policy = report_invalid_t,
            class Compiler = this_compiler>
  void add(const Indices& indices, const Values& values, Policy policy = {}) {
    using reader = likely_executor<Indices, Values>;
    using value = element_type<const Values>;
    if constexpr (passes_on<reader, check_one_side<Indices, Values>, check_indices<reader, Indices>,
                            check_values<reader, Values>,
                            detail::unless(can_convert<term, scalar_of<value>>,
                                           misuse::not_convertible),
                            check_policy<Policy>>) {
      CUPRIM_DETAIL_CALL_RANGE(is_exact ? "exact_sums::add" : "fixed_sums::add");
      with_executor<Compiler, const Indices, const Values>([&](const auto& executor) {
        using executor_type = std::decay_t<decltype(executor)>;
        if constexpr (std::is_same_v<executor_type, fed_gpu> &&
                      !(can_stage<Indices> && can_stage<Values>)) {
          detail::throw_argument_error(
              {name, "::add: segments, gathered and binned with edges do not run on staged"});
        } else {
          add_on<Compiler>(executor, indices, detail::items_of(values), policy);
        }
      });
    }
  }

  /// Sets `out[b]` to the sum of bin b, rounded to nearest even; zero is +0. `out` has any type of
  /// float, or vectors that take a sum for each component. The sums stay.
  template <class Out, class Compiler = this_compiler>
  void round_to(Out&& out) const {
    using real = scalar_of<value_of<Out>>;
    using writer = likely_executor<std::remove_reference_t<Out>>;
    if constexpr (passes_on<writer, check_output<writer, Out>, check_exact<real>>) {
      CUPRIM_DETAIL_CALL_RANGE(is_exact ? "exact_sums::round_to" : "fixed_sums::round_to");
      with_executor<Compiler, std::remove_reference_t<Out>>(
          [&](const auto& executor) { round_on<Compiler, real>(executor, out); });
    }
  }

  /// Sets every sum to zero.
  template <class Compiler = this_compiler>
  void clear() {
    CUPRIM_DETAIL_CALL_RANGE(is_exact ? "exact_sums::clear" : "fixed_sums::clear");
    with_executor<Compiler>([&](const auto& executor) {
      detail::run_transform(executor, words_.get(), word_count(size()), constant<std::int64_t>{0},
                            positions{});
    });
  }

 protected:
  static constexpr const char* name = is_exact ? "exact_sums" : "fixed_sums";

  /// `limit` is for fixed sums.
  template <class... Limit>
  kept_sums(const gpu& executor, std::size_t bins, Limit... limit) {
    const auto owned = std::make_shared<device_buffer<std::int64_t>>(executor, word_count(bins), 0);
    gpu_ = &owned->executor();
    words_ = {owned, owned->data()};
    view_ = View(owned->data(), bins, limit...);
  }

  template <class... Limit>
  kept_sums(const staged& executor, std::size_t bins, Limit... limit)
      : kept_sums(fed_gpu(executor), bins, limit...) {
    is_staged_ = true;
    gpu_->sync();
  }

  template <class... Limit>
  kept_sums(const cpu& executor, std::size_t bins, Limit... limit) : cpu_(executor) {
    const auto owned = std::make_shared<host_buffer<std::int64_t>>(executor, word_count(bins));
    std::uninitialized_fill_n(owned->data(), owned->size(), 0);
    words_ = {owned, owned->data()};
    view_ = View(owned->data(), bins, limit...);
  }

  ~kept_sums() = default;

  template <class Compiler>
  void merge_with(const kept_sums& other, bool subtracts) {
    const std::string member = detail::message({name, subtracts ? "::subtract" : "::merge"});
    CUPRIM_DETAIL_CALL_RANGE(member.c_str());
    detail::require_same_size(member.c_str(), "this", size(), "the other", other.size());
    if ((gpu_ == nullptr) != (other.gpu_ == nullptr))
      detail::throw_argument_error({member, ": one is on the gpu and the other on the cpu"});
    if (gpu_ != nullptr && gpu_->device() != other.gpu_->device()) {
      detail::throw_argument_error({member, ": one is on GPU ", gpu_->device(),
                                    " and the other on GPU ", other.gpu_->device(),
                                    "; use an all_reduce"});
    }
    with_executor<Compiler>([&](const auto& executor) {
      detail::run_for_each(executor, size(),
                           merge_bin<Sums>{totals(), other.totals().bins, subtracts});
    });
  }

 private:
  friend struct sums_internals;

  static std::size_t word_count(std::size_t bins) {
    return View::bytes(bins) / sizeof(std::int64_t);
  }

  [[nodiscard]] const destination<Sums>& totals() const {
    return view_internals::destination_of(view_);
  }

  /// For work that adds to the totals, and sets no marks itself.
  template <class Compiler, class Executor>
  void mark_all([[maybe_unused]] const Executor& executor) {
    if constexpr (is_exact) {
      detail::run_transform(executor, totals().accumulator.marks,
                            size() == 0 ? 0 : Sums::mark_words, constant<std::uint64_t>{UINT64_MAX},
                            positions{});
    }
  }

  template <class Compiler, class Executor, class Where, class Values, class Policy>
  void add_on(const Executor& executor, const Where& given, const Values& values, Policy policy) {
    using reader = std::conditional_t<std::is_same_v<Executor, fed_gpu>, staged, Executor>;
    using value = typename leaf_in<Values>::value_type;
    using vector = std::conditional_t<(scalars_in<value> > 1), value, void>;
    const auto where = detail::where_of<reader>(given);
    const auto in = detail::make_readable<reader, term, vector>(values);
    const auto terms = detail::sums_input<term, Executor>(in.values);
    const std::size_t width = detail::width_of(terms);
    const std::size_t count = terms.size();
    if (width == 0) return;
    const char* const member = is_exact ? "exact_sums::add" : "fixed_sums::add";
    detail::require_same_size(member, "indices", detail::items_placed(where, count), "values",
                              count);
    if (size() % width != 0)
      detail::throw_argument_error({member, ": ", size(), " sums are not rows of width ", width});
    detail::check_where(member, where, size() / width, {});

    if (count != 0) mark_all<Compiler>(executor);
    fault_check<Executor> faults(executor);
    const item_bins placed(executor, where, count, faults);
    const auto keys =
        detail::sums_input<value_of<decltype(placed.indices)>, Executor>(placed.indices);
    add_placed<Compiler>(executor,
                         detail::place_items<Where>(executor, keys, size() / width, in.mask,
                                                    faults.reporter(policy)),
                         terms);
    faults.finish();
  }

  template <class Compiler, class Executor, class Input, class Terms>
  void add_placed(const Executor& executor, const Input& input, const Terms& terms) {
    if constexpr (is_exact && !is_rows<Terms>) {
      if (size() == 1) {
        return detail::add_whole(
            executor, detail::zip<checked_term<term>>(input.indices, terms, check_term<term>{}),
            totals().bins(0), input.reporter);
      }
    }
    detail::scatter_fields(
        executor, input, all_bins,
        detail::make_field(
            destination<typename Sums::unmarked>{totals().accumulator, totals().bins}, terms,
            detail::width_of(terms)));
  }

  template <class Compiler, class Real, class Executor, class Out>
  void round_on(const Executor& executor, Out& out) const {
    constexpr bool to_host = std::is_same_v<Executor, fed_gpu>;
    const auto cells =
        detail::scalars_of(detail::output_of<std::conditional_t<to_host, staged, Executor>>(out));
    detail::require_same_size(is_exact ? "exact_sums::round_to" : "fixed_sums::round_to", "this",
                              size(), "the output", cells.size());
    const auto round = [&](const auto& runner, std::size_t first, std::size_t count, Real* into) {
      detail::run_for_each(
          runner, count,
          round_bin<Sums, Real>{view_internals::destination_of(view_.subspan(first)), into});
    };
    if constexpr (to_host) {
      detail::produce(executor, cells.items, size(), round);
    } else {
      round(executor, 0, size(), cells.items);
    }
  }

  /// Calls `work(executor)`. It is compiled only for the executors that can read all of `Ranges`.
  template <class Compiler, class... Ranges, class Work>
  void with_executor(const Work& work) const {
    constexpr bool on_host = (detail::readable_from(space_of<Ranges>, space::host) && ...);
    constexpr bool on_device = (detail::readable_from(space_of<Ranges>, space::device) && ...);
    if constexpr (on_host) {
      if (gpu_ == nullptr) return work(cpu_);
    }
    if constexpr (on_host && Compiler::launches) {
      if (is_staged_) {
        const fed_gpu runner(*gpu_);
        work(runner);
        return runner.sync();
      }
    }
    if constexpr (on_device && Compiler::launches) {
      if (gpu_ != nullptr && !is_staged_) return work(*gpu_);
    }
    const char* const home = is_staged_ ? "staged" : gpu_ == nullptr ? "the cpu" : "the gpu";
    if (is_staged_ ? on_host : gpu_ != nullptr && on_device) {
      detail::throw_argument_error({name, ": sums on ", home, " need a .cu file for this"});
    }
    detail::throw_argument_error(
        {name, ": ", on_host ? "host" : "device", " data was given to sums on ", home});
  }

  cpu cpu_;
  const gpu* gpu_ = nullptr;  // within the owner of `words_`; null on the cpu
  bool is_staged_ = false;
  /// Hides its owner's type, so that `cpu` needs no CUDA library.
  std::shared_ptr<std::int64_t> words_;
  View view_{};
};

/// For the all-reduces.
struct sums_internals {
  /// The words of the totals, which exact sums then let the ranks add as they are. It throws for
  /// sums on a GPU unless the `Compiler` launches kernels.
  template <class Compiler, class View, class Sums>
  static universal_span<std::int64_t> words(kept_sums<View, Sums>& sums) {
    const dense_bins<std::int64_t> bins = sums.totals().bins;
    sums.template with_executor<Compiler>([&]([[maybe_unused]] const auto& executor) {
      sums.template mark_all<Compiler>(executor);
      if constexpr (Sums::words != 1)
        detail::run_for_each(executor, bins.count, normalize_bin<Sums>{bins});
    });
    return {bins.words, bins.count * Sums::words};
  }

  template <class View, class Sums>
  static const gpu* gpu_of(const kept_sums<View, Sums>& sums) {
    return sums.gpu_;
  }

  /// As every member does at its end.
  template <class View, class Sums>
  static void wait_if_staged(const kept_sums<View, Sums>& sums) {
    if (sums.is_staged_) sums.gpu_->sync();
  }
};

}  // namespace cuprim::detail
