// The tally of an exact sum of an array of floats or doubles on `gpu`. It has two shortcuts past
// limbs in global memory: owned bins for a short input, and a band for a long one.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/band/run.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/owned_bins.hpp>
#include <exception>
#include <optional>
#include <type_traits>

#ifdef __CUDACC__
namespace cuprim::detail {

/// They cost four more kernels to compile, so rarer types and sources go without.
template <class Executor, class Accumulator, class Values, class Out,
          class T = typename Out::value_type>
inline constexpr bool has_exact_shortcuts =
    std::is_same_v<Executor, gpu> && is_one_of<T, float, double> &&
    std::is_same_v<Accumulator, exact_accumulator<T>> && is_stored_view<Values> &&
    std::is_same_v<typename Values::value_type, T>;

inline namespace CUPRIM_DETAIL_COMPILER {

/// `InLimbs` is the tally that serves any data.
template <class InLimbs, class Values, class Out>
class exact_array_tally {
  using real = typename Out::value_type;
  using accumulator = exact_accumulator<real>;

 public:
  exact_array_tally(const gpu& executor, const Values& values, const Out& out)
      : values_(values), out_(out) {
    const plan_overrides planning = gpu_internals::planning(executor);
    if (static_cast<strategy>(planning.forced_strategy) == strategy::automatic)
      owners_ = detail::plan_owners<real>(planning.limits, values.size(), out.size());
    if (owners_.each != 0) return;

    limbs_.emplace(executor, accumulator{}, values, out);
    if (!banded_scatter<real>::suits(planning.limits, values.size(), out.size())) return;
    try {
      band_.emplace(executor, values.size(), out.size());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a band only saves time
    }
  }

  /// For a few bins, one pass with other aggregates saves more than a band would.
  [[nodiscard]] bool can_share_pass() const {
    return limbs_ && limbs_->can_share_pass() && (!band_ || out_.size() <= 64);
  }
  auto begin(const gpu& executor) { return limbs_->begin(executor); }
  template <class Input>
  void end(const gpu& executor, const Input& input) const {
    limbs_->end(executor, input);
  }

  template <class Input>
  void run_alone(const gpu& executor, const Input& input) {
    if (!limbs_) {
      return detail::scatter_to_owners(executor, owners_, input.indices, values_.items, out_.items,
                                       input.reporter);
    }
    limbs_->run_alone(executor, input,
                      band_ ? band_->run(executor, input, values_, out_.items) : nullptr);
  }

 private:
  Values values_;
  Out out_;
  owner_plan owners_{};
  std::optional<InLimbs> limbs_;
  std::optional<banded_scatter<real>> band_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
