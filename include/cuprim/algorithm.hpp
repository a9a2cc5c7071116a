// The algorithms.
#pragma once

#include <cuprim/algorithm/aggregate.hpp>
#include <cuprim/algorithm/binned.hpp>
#include <cuprim/algorithm/drain.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/algorithm/exact_sums.hpp>
#include <cuprim/algorithm/fixed_sums.hpp>
#include <cuprim/algorithm/gather.hpp>
#include <cuprim/algorithm/gathered.hpp>
#include <cuprim/algorithm/histogram.hpp>
#include <cuprim/algorithm/row_dots.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <cuprim/algorithm/scatter.hpp>
#include <cuprim/algorithm/scatter_statistics.hpp>
#include <cuprim/algorithm/segments.hpp>
#include <cuprim/algorithm/softmax.hpp>
#include <cuprim/algorithm/sum_exact.hpp>
