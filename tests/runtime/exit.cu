// Globals that are destroyed after main() returns must go silently.
#include <cuprim/runtime.hpp>
#include <optional>

#include "../../examples/example.hpp"

// Declared before CUDA starts, and so destroyed after it has shut down.
std::optional<cuprim::stream> stream;
std::optional<cuprim::event> event;
std::optional<cuprim::device_buffer<int>> on_device;
std::optional<cuprim::pinned_buffer<int>> pinned;
std::optional<cuprim::managed_buffer<int>> managed;

int main() {
  return example::run_on_gpu([] {
    const cuprim::gpu gpu{stream.emplace()};
    event.emplace();
    on_device.emplace(gpu, 1000, 1);
    pinned.emplace(gpu, 1000, 2);
    managed.emplace(gpu, 1000, 3);
  });
}
