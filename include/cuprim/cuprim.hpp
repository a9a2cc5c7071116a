// All of cuprim but grouping.hpp and interop/, which include other libraries.
#pragma once

#include <cuprim/algorithm.hpp>
#include <cuprim/atomic.hpp>
#include <cuprim/bits.hpp>
#include <cuprim/core.hpp>
#include <cuprim/runtime.hpp>
#include <cuprim/timing.hpp>
