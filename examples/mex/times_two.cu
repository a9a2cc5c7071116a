// y = times_two(x), for a real, full array of doubles. [y, executor] also says where it ran.
#include <mex.h>

#include <cstddef>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/interop/c.hpp>

#include "../host_executor.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
void mexFunction(int output_count, mxArray* outputs[], int input_count, const mxArray* inputs[]) {
  if (input_count != 1 || output_count > 2 || !mxIsDouble(inputs[0]) || mxIsComplex(inputs[0]) ||
      mxIsSparse(inputs[0])) {
    mexErrMsgIdAndTxt("cuprim:argument", "takes one real, full array of doubles");
  }
  // cuprim's threads sleep in this file's code, so `clear` must not unload it.
  if (!mexIsLocked()) mexLock();
  outputs[0] = mxCreateNumericArray(mxGetNumberOfDimensions(inputs[0]), mxGetDimensions(inputs[0]),
                                    mxDOUBLE_CLASS, mxREAL);
  const std::size_t count = mxGetNumberOfElements(inputs[0]);
  const cuprim::host_span<const double> x{mxGetPr(inputs[0]), count};
  const cuprim::host_span<double> y{mxGetPr(outputs[0]), count};

  const cuprim_status status = cuprim::c::guard([&] {
    example::with_host_executor(
        [&](const auto& executor) { cuprim::transform(executor, x, y, example::times_two{}); });
  });
  // A MEX error need not run destructors, so it is raised outside the guard.
  if (status != CUPRIM_OK) mexErrMsgIdAndTxt("cuprim:failed", "%s", cuprim::c::last_error());
  if (output_count == 2) outputs[1] = mxCreateString(example::host_executor_name());
}
