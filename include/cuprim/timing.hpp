// Timers and benchmarks.
#pragma once

#include <cuprim/timing/measure.hpp>
#include <cuprim/timing/timer.hpp>
