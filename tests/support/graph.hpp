#pragma once

#include <cuprim/runtime/gpu.hpp>

namespace test {

/// The work that `enqueue` puts in the executor's stream, captured as a graph.
class graph {
 public:
  template <class Enqueue>
  graph(const cuprim::gpu& gpu, Enqueue enqueue) : stream_(gpu.stream()) {
    cudaGraph_t captured = nullptr;
    CUPRIM_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    try {
      enqueue();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &captured) == cudaSuccess) cudaGraphDestroy(captured);
      throw;
    }
    CUPRIM_CHECK(cudaStreamEndCapture(stream_, &captured));
    CUPRIM_CHECK(cudaGraphInstantiate(&runnable_, captured, 0));
    CUPRIM_CHECK(cudaGraphDestroy(captured));
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(runnable_); }

  void replay() const { CUPRIM_CHECK(cudaGraphLaunch(runnable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t runnable_ = nullptr;
};

}  // namespace test
