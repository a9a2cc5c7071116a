// The tests whose inputs are too long for unoptimised host code, as plain C++.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "algorithm/accumulator/accuracy.cu"
#include "algorithm/scatter/shapes.cu"
// NOLINTEND(bugprone-suspicious-include)
