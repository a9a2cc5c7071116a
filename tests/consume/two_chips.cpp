#include "../../examples/example.hpp"

int chip_of_75();
int chip_of_80();

int main() {
  return example::run_on_gpu([] {
    example::expect(chip_of_75() == 75 && chip_of_80() == 80, "each library to run its own kernel");
  });
}
