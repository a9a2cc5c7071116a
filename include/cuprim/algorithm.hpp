// The algorithms.
#pragma once

#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/algorithm/scatter.hpp>
