// The tests that run host threads, as plain C++.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "algorithm/elementwise/elementwise.cu"
#include "algorithm/scatter/shapes.cu"
#include "atomic/cases.cu"
#include "faults/stress.cu"
#ifndef __SANITIZE_ADDRESS__
#include "atomic/floats.cu"
#include "atomic/integers.cu"
#endif
// NOLINTEND(bugprone-suspicious-include)
