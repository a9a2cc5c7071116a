// Grouping by sparse keys, and by indices that are used many times. It includes CUB, which is slow
// to compile, so cuprim.hpp leaves it out.
#pragma once

#include <cuprim/algorithm.hpp>
#include <cuprim/grouping/distinct_keys.hpp>
#include <cuprim/grouping/sort_indices.hpp>
