// An output of a call on `staged`, while it is on the GPU.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/detail/pipeline.hpp>
#include <cuprim/runtime/staged.hpp>
#include <optional>
#include <type_traits>

namespace cuprim::detail {

/// The padding between rows may be another output's columns, so it is neither sent nor brought
/// back.
template <class Out>
class staged_output {
  using value = typename Out::value_type;

 public:
  staged_output(const fed_gpu& executor, const Out& out)
      : out_(out), cells_(executor, detail::cell_count(out)) {
    if (detail::stride_of(out) != detail::width_of(out)) {
      packed_.emplace(cpu{}, cells_.size());
      const auto padded = detail::cells_of(out_);
      for (std::size_t i = 0; i < cells_.size(); ++i) packed_->data()[i] = padded[i];
    }
    detail::for_each_chunk(executor, cells_.size(), 0, sizeof(value),
                           [&](chunk_slot& slot, std::size_t first, std::size_t count) {
                             slot.upload<value>(cells_.data() + first, on_host() + first, count);
                           });
  }

  [[nodiscard]] auto cells() {
    const auto all = detail::output_of<gpu>(cells_);
    if constexpr (is_rows<Out>) {
      auto rows = out_.over(all);
      rows.stride = rows.width;
      return rows;
    } else {
      return all;
    }
  }

  void bring_back(const fed_gpu& executor) const {
    detail::for_each_chunk(executor, cells_.size(), 0, sizeof(value),
                           [&](chunk_slot& slot, std::size_t first, std::size_t count) {
                             slot.download<value>(on_host() + first, cells_.data() + first, count);
                           });
    if (!packed_) return;
    const auto padded = detail::cells_of(out_);
    for (std::size_t i = 0; i < cells_.size(); ++i) padded[i] = packed_->data()[i];
  }

 private:
  [[nodiscard]] value* on_host() const {
    return packed_ ? packed_->data() : detail::first_cell(out_);
  }

  Out out_;
  device_buffer<value> cells_;
  std::optional<host_buffer<value>> packed_;
};

/// Any other executor writes its outputs where they are.
template <class Out>
struct direct_output {
  template <class Executor>
  direct_output(const Executor& /*executor*/, const Out& given) : out(given) {}

  [[nodiscard]] Out cells() const { return out; }
  template <class Executor>
  void bring_back(const Executor& /*executor*/) const {}

  Out out;
};

template <class Executor, class Out>
auto output_on(const Executor& executor, const Out& out) {
  return std::conditional_t<std::is_same_v<Executor, fed_gpu>, staged_output<Out>,
                            direct_output<Out>>(executor, out);
}

}  // namespace cuprim::detail
