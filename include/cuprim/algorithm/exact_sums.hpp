#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/source/host_read.hpp>
#include <cuprim/algorithm/scatter.hpp>
#include <cuprim/atomic/exact_sums_view.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

struct exact_sums_internals;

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

template <class T>
struct round_bin {
  dense_bins<std::int64_t> totals;
  T* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    T sum = detail::from_bits<T>(0);
    exact_accumulator<T>{}.finish(totals(bin), sum);
    out[bin] = sum;
  }
};

}  // namespace detail

/// Float sums that are held exactly, and rounded only when asked. The result depends on the terms
/// alone: not on their order, their batches, the executor or the chip. Move-only.
///
/// It lives in the memory of the executor that it is made with, and its members run there. Data in
/// the other kind of memory is an `argument_error`. Made with `staged`, it lives on the GPU, takes
/// host data, and its members wait.
template <class T>
class exact_sums {
 public:
  /// All zero. Each bin takes 24 bytes for half, 80 for bf16 and float, and 536 for double.
  exact_sums(const gpu& executor, std::size_t bins) : bins_(bins) {
    const auto owned = std::make_shared<device_buffer<std::int64_t>>(executor, word_count(), 0);
    gpu_ = &owned->executor();
    words_ = {owned, owned->data()};
  }

  exact_sums(const staged& executor, std::size_t bins)
      : exact_sums(detail::fed_gpu(executor), bins) {
    is_staged_ = true;
    gpu_->sync();
  }

  exact_sums(const cpu& executor, std::size_t bins) : cpu_(executor), bins_(bins) {
    const auto owned = std::make_shared<detail::host_buffer<std::int64_t>>(executor, word_count());
    std::uninitialized_fill_n(owned->data(), owned->size(), 0);
    words_ = {owned, owned->data()};
  }

  exact_sums(exact_sums&& other) noexcept { *this = std::move(other); }
  exact_sums& operator=(exact_sums&& other) noexcept {
    cpu_ = other.cpu_;
    gpu_ = std::exchange(other.gpu_, nullptr);
    is_staged_ = std::exchange(other.is_staged_, false);
    words_ = std::exchange(other.words_, nullptr);
    bins_ = std::exchange(other.bins_, 0);
    unnormalized_ = other.unnormalized_;
    return *this;
  }

  [[nodiscard]] std::size_t size() const noexcept { return bins_; }

  /// For kernels on the executor's stream or, on `cpu`, for host threads.
  [[nodiscard]] exact_sums_view<T> view() noexcept { return exact_sums_view<T>(totals()); }

  /// Adds `values[i]` to bin `indices[i]` for every i. For rows or vectors of width w, column j of
  /// bin b is sum `b * w + j`, and w must divide `size()`. Errors are those of `scatter_add`.
  template <class Indices, class Values, class Policy = detail::report_invalid_t,
            class Compiler = detail::this_compiler>
  void add(const Indices& indices, const Values& values, Policy policy = {}) {
    with_executor<Compiler, const Indices, const Values>([&](const auto& executor) {
      using executor_type = std::decay_t<decltype(executor)>;
      if constexpr (std::is_same_v<executor_type, detail::fed_gpu> &&
                    !(detail::can_stage<Indices> && detail::can_stage<Values>)) {
        detail::throw_argument_error(
            {"exact_sums::add: segments, gathered and binned with edges do not run on staged"});
      } else {
        add_on<Compiler>(executor, indices, detail::items_of(values), policy);
      }
    });
  }

  /// Adds the sums of `other`, which has as many bins on the same GPU, or on the host too. Work on
  /// its stream must be ordered before this one's.
  template <class Compiler = detail::this_compiler>
  void merge(const exact_sums& other) {
    detail::require_same_size("exact_sums::merge", "this", bins_, "the other", other.bins_);
    if ((gpu_ == nullptr) != (other.gpu_ == nullptr)) {
      throw argument_error("exact_sums::merge: one is on the gpu and the other on the cpu");
    }
    if (gpu_ != nullptr && gpu_->device() != other.gpu_->device()) {
      detail::throw_argument_error({"exact_sums::merge: one is on GPU ", gpu_->device(),
                                    " and the other on GPU ", other.gpu_->device(),
                                    "; use an all_reduce"});
    }
    normalize<Compiler>();
    with_executor<Compiler>([&](const auto& executor) {
      const std::int64_t* const mine = words_.get();
      const std::int64_t* const theirs = other.words_.get();
      detail::run_transform(executor, words_.get(), word_count(), op::add{}, mine, theirs);
    });
    normalize<Compiler>();
  }

  /// Sets `out[b]` to the sum of bin b, rounded to nearest even; zero is +0. Vectors take a sum for
  /// each component. The sums stay.
  template <class Out, class Compiler = detail::this_compiler>
  void round_to(Out&& out) const {
    static_assert(std::is_same_v<detail::scalar_of<detail::value_of<Out>>, T>,
                  "cuprim: round_to needs an output of the sums' own type");
    with_executor<Compiler, std::remove_reference_t<Out>>([&](const auto& executor) {
      using executor_type = std::decay_t<decltype(executor)>;
      constexpr bool to_host = std::is_same_v<executor_type, detail::fed_gpu>;
      const auto cells = detail::scalars_of(
          detail::output_of<std::conditional_t<to_host, staged, executor_type>>(out));
      detail::require_same_size("exact_sums::round_to", "this", bins_, "the output", cells.size());
      const auto round = [&](const auto& runner, std::size_t first, std::size_t count, T* into) {
        detail::run_for_each(runner, count,
                             detail::round_bin<T>{{words_.get() + first, bins_}, into});
      };
      if constexpr (to_host) {
        detail::produce(executor, cells.items, bins_, round);
      } else {
        round(executor, 0, bins_, cells.items);
      }
    });
  }

  /// Makes room for another `exact_sums_view<T>::max_adds` adds to each bin through views. The sums
  /// do not change. `add` makes its own room, but none for views.
  template <class Compiler = detail::this_compiler>
  void normalize() {
    with_executor<Compiler>([&](const auto& executor) {
      detail::normalize_totals(executor, totals());
      if (!detail::is_capturing(executor)) unnormalized_ = 0;  // a graph might never run
    });
  }

 private:
  friend struct detail::exact_sums_internals;

  [[nodiscard]] std::size_t word_count() const {
    return detail::checked_product(bins_, detail::exact_format<T>::words);
  }
  [[nodiscard]] detail::destination<detail::exact_accumulator<T>> totals() const {
    return {{}, {words_.get(), bins_}};
  }

  template <class Compiler, class Executor, class Where, class Values, class Policy>
  void add_on(const Executor& executor, const Where& given, const Values& values, Policy policy) {
    using reader = std::conditional_t<std::is_same_v<Executor, detail::fed_gpu>, staged, Executor>;
    using value = typename detail::leaf_in<Values>::value_type;
    using vector = std::conditional_t<(detail::scalars_in<value> > 1), value, void>;
    const auto where = detail::where_of<reader>(given);
    const auto in = detail::make_readable<reader, T, vector>(values);
    const auto terms = detail::sums_input<T, Executor>(in.values);
    const std::size_t width = detail::width_of(terms);
    const std::size_t count = terms.size();
    if (width == 0) return;
    const char* const name = "exact_sums::add";
    detail::require_same_size(name, "indices", detail::items_placed(where, count), "values", count);
    if (bins_ % width != 0)
      detail::throw_argument_error({name, ": ", bins_, " sums are not rows of width ", width});
    detail::check_where(name, where, bins_ / width, {});

    // A graph may replay any number of times, so cannot be counted.
    if (count != 0 && (unnormalized_ + count > detail::exact_accumulator<T>::max_terms ||
                       detail::is_capturing(executor))) {
      normalize<Compiler>();
    }
    unnormalized_ += count;
    detail::with_index_check(executor, policy, [&](auto reporter) {
      detail::with_indices(executor, where, count, reporter, [&](const auto& indices) {
        const auto keys =
            detail::sums_input<detail::value_of<decltype(indices)>, Executor>(indices);
        detail::scatter_fields(
            executor,
            detail::place_items<Where>(executor, keys, bins_ / width, in.presence, reporter),
            detail::all_bins, detail::make_field(totals(), terms, width));
      });
    });
  }

  /// Calls `work(executor)`. It is compiled only for the executors that can read all of `Ranges`.
  template <class Compiler, class... Ranges, class Work>
  void with_executor(const Work& work) const {
    using detail::space;
    constexpr bool on_host = (detail::readable_from(detail::space_of<Ranges>, space::host) && ...);
    constexpr bool on_device =
        (detail::readable_from(detail::space_of<Ranges>, space::device) && ...);
    if constexpr (on_host) {
      if (gpu_ == nullptr) return work(cpu_);
    }
    if constexpr (on_host && Compiler::launches) {
      if (is_staged_) {
        const detail::fed_gpu runner(*gpu_);
        work(runner);
        return runner.sync();
      }
    }
    // Device data in a .cpp file, or a mixture, goes on to the usual compile error.
    if constexpr (!on_host || (on_device && Compiler::launches)) {
      if (gpu_ != nullptr && !is_staged_) return work(*gpu_);
    }
    const char* const home = is_staged_ ? "staged" : gpu_ == nullptr ? "the cpu" : "the gpu";
    if (is_staged_ ? on_host : gpu_ != nullptr && on_device) {
      detail::throw_argument_error({"exact_sums: sums on ", home, " need a .cu file for this"});
    }
    detail::throw_argument_error(
        {"exact_sums: ", on_host ? "host" : "device", " data was given to sums on ", home});
  }

  cpu cpu_;
  const gpu* gpu_ = nullptr;  // within the owner of `words_`; null on the cpu
  bool is_staged_ = false;
  /// Hides its owner's type, so that `cpu` needs no CUDA library.
  std::shared_ptr<std::int64_t> words_;
  std::size_t bins_ = 0;
  /// Terms that `add` has taken since the last normalisation. Of a limb's room, these may use a
  /// quarter, views half, and a graph's last batch the rest.
  std::size_t unnormalized_ = 0;
};

namespace detail {

/// For the all-reduces. Once normalised, the words of several sums can be added as plain integers.
struct exact_sums_internals {
  template <class T>
  static universal_span<std::int64_t> words(exact_sums<T>& sums) {
    return {sums.words_.get(), sums.word_count()};
  }

  template <class T>
  static const gpu* gpu_of(const exact_sums<T>& sums) {
    return sums.gpu_;
  }
};

}  // namespace detail
}  // namespace cuprim
