// The tests that run host threads, as plain C++.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "algorithm/elementwise.cu"
#include "algorithm/scatter.cu"
#include "atomic/cases.cu"
#include "atomic/floats.cu"
#include "atomic/integers.cu"
#include "faults/stress.cu"
// NOLINTEND(bugprone-suspicious-include)
