// Atomic access to any trivially copyable type of 1, 2, 4, 8 or 16 bytes that is aligned to its
// size, on the host and in kernels. An `order::` and a `scope::` tag may follow the operands.
#pragma once

#include <cuprim/atomic/detail/dispatch.hpp>

namespace cuprim {

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_load(const T* p, Tags... tags) {
  using asked = detail::semantics<Tags...>;
  using value = detail::cell_value<T>;
  constexpr bool releases =
      asked::order == detail::ordering::release || asked::order == detail::ordering::acq_rel;
  if constexpr (!detail::passes<detail::check_transfer<value>, asked::check,
                                detail::unless(!releases, detail::misuse::releasing_load)>) {
    return *detail::cell_at(p);
  } else if constexpr (detail::transfer_rule::per_component<value>) {
    const auto* const parts =
        reinterpret_cast<const detail::component_of<value>*>(detail::cell_at(p));
    return cuprim::bit_cast<value>(detail::components_of<value>{
        {cuprim::atomic_load(parts, tags...), cuprim::atomic_load(parts + 1, tags...)}});
  } else {
    [[maybe_unused]] const detail::fenced<asked> fences{};
    return detail::fenced<asked>::memory::load(detail::cell_at(p));
  }
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE void atomic_store(T* p, detail::cell_value<T> value, Tags... tags) {
  using asked = detail::semantics<Tags...>;
  constexpr bool acquires =
      asked::order == detail::ordering::acquire || asked::order == detail::ordering::acq_rel;
  if constexpr (!detail::passes<detail::check_writable<T>, detail::check_transfer<decltype(value)>,
                                asked::check,
                                detail::unless(!acquires, detail::misuse::acquiring_store)>) {
    return;
  } else if constexpr (detail::transfer_rule::per_component<decltype(value)>) {
    auto* const parts =
        reinterpret_cast<detail::component_of<decltype(value)>*>(detail::cell_at(p));
    cuprim::atomic_store(parts, detail::split(value)[0], tags...);
    cuprim::atomic_store(parts + 1, detail::split(value)[1], tags...);
  } else {
    [[maybe_unused]] const detail::fenced<asked> fences{};
    detail::fenced<asked>::memory::store(detail::cell_at(p), value);
  }
}

/// Stores `value` and returns the old value.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_exchange(T* p, detail::cell_value<T> value,
                                                         Tags...) {
  return detail::modify<Tags...>(p, value, op::exchange{});
}

/// Stores `desired` if the old value has the bits of `expected`, and returns the old value. It
/// never fails spuriously.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_cas(T* p, detail::cell_value<T> expected,
                                                    detail::cell_value<T> desired, Tags...) {
  using asked = detail::semantics<Tags...>;
  [[maybe_unused]] const detail::fenced<asked> fences{};
  if constexpr (!detail::passes<detail::check_writable<T>, detail::check_unit<decltype(desired)>,
                                asked::check>) {
    return expected;
#ifdef __CUDA_ARCH__
  } else if constexpr (sizeof(T) == 1) {
    const auto swap = [&](detail::cell_value<T> old) {
      return detail::to_bits(old) == detail::to_bits(expected) ? desired : old;
    };
    constexpr bool write_always = asked::order != detail::ordering::relaxed;
    return detail::device_retry<asked::order, asked::scope, write_always>(detail::cell_at(p), swap);
#endif
  } else {
    return detail::fenced<asked>::memory::cas(detail::cell_at(p), expected, desired);
  }
}

/// Stores `function(old)` and returns the old value. The function may run several times, so it
/// should have no side effects.
template <class T, class Function, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_update(T* p, Function function, Tags...) {
  using asked = detail::semantics<Tags...>;
  using value = detail::cell_value<T>;
  if constexpr (detail::passes<detail::check_writable<T>, detail::check_unit<value>,
                               detail::check_function<value, Function, value>(), asked::check>) {
    [[maybe_unused]] const detail::fenced<asked> fences{};
    return detail::retry<asked, true>(detail::cell_at(p),
                                      detail::apply_function<value, Function>{function});
  } else {
    return *detail::cell_at(p);
  }
}

}  // namespace cuprim
