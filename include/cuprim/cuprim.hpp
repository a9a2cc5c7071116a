// All of cuprim but interop/.
#pragma once

#include <cuprim/algorithm.hpp>
#include <cuprim/atomic.hpp>
#include <cuprim/bits.hpp>
#include <cuprim/core.hpp>
#include <cuprim/runtime.hpp>
#include <cuprim/timing.hpp>
