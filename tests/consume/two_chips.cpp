#include "../../examples/example.hpp"

int chip_of_75();
int chip_of_80();
int chip_of_86();

int main() {
  return example::run_on_gpu([] {
    example::expect(chip_of_75() == 75 && chip_of_80() == 80, "each library to run its own kernel");

    cudaDeviceProp card{};
    CUPRIM_CHECK(cudaGetDeviceProperties(&card, 0));
    if (card.major == 8 && card.minor >= 6) return;  // it can run all three
    std::string message;
    try {
      chip_of_86();
    } catch (const cuprim::cuda_error& error) {
      message = error.what();
    }
    const std::string flag = "-arch=sm_" + std::to_string(10 * card.major + card.minor);
    example::expect(
        message.find(card.name) != std::string::npos && message.find(flag) != std::string::npos,
        "an error that names the card and the flag, not '" + message + "'");
  });
}
