// Typed atomics, and warp and block combining. They need no runtime.
#pragma once

#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/block_combiner.hpp>
#include <cuprim/atomic/exact_sums_view.hpp>
#include <cuprim/atomic/fixed_sums_view.hpp>
#include <cuprim/atomic/op.hpp>
#include <cuprim/atomic/tags.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/atomic/warp_group.hpp>
