// The demo: counts the adjacent byte pairs of a file. Real files are full of a few pairs, which is
// the worst case for plain atomics.
#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <cuprim/cuprim.hpp>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "example.hpp"

using count = unsigned long long;
constexpr std::size_t pair_kinds = 65536;

struct pair_at {
  const std::uint8_t* bytes;

  CUPRIM_HOST_DEVICE int operator()(std::size_t i) const { return bytes[i] << 8 | bytes[i + 1]; }
};

struct plain_atomic {
  pair_at pair;
  count* counts;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    cuprim::atomic_inc(counts + pair(i));  // the same instruction as atomicAdd
  }
};

std::vector<std::uint8_t> read_file(const std::string& path) {
  const auto fail = [&] {
    return std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw fail();
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint8_t> chunk(1 << 20);
  while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.insert(bytes.end(), chunk.data(), chunk.data() + got);
  }
  if (std::ferror(file.get()) != 0) throw fail();
  if (bytes.empty()) throw std::runtime_error(path + " is empty");
  if (bytes.size() == 1) throw std::runtime_error(path + " has one byte, and so no pairs");
  return bytes;
}

/// Times both ways, and leaves cuprim's result in `counts`.
template <class Executor, class Bytes, class Counts>
void count_pairs(const Executor& executor, const Bytes& bytes, Counts& counts) {
  const pair_at pair{bytes.data()};
  const std::size_t pairs = bytes.size() - 1;
  const auto seconds = [&](auto count_them) {
    const auto from_zero = [&] {
      cuprim::fill(executor, counts, 0);
      count_them();
    };
    return cuprim::measure(executor, from_zero).seconds;
  };
  const double plain =
      seconds([&] { cuprim::for_each_index(executor, pairs, plain_atomic{pair, counts.data()}); });
  const double ours =
      seconds([&] { cuprim::bincount(executor, cuprim::computed<int>(pairs, pair), counts); });
  std::printf("\nplain atomics    %9.3f ms\ncuprim::bincount %9.3f ms  (%.1fx)\n", 1e3 * plain,
              1e3 * ours, plain / ours);
}

void print_commonest(const std::vector<count>& counts, std::size_t total) {
  std::vector<unsigned> order(pair_kinds);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](unsigned a, unsigned b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : a < b;
  });
  const auto shown = [](unsigned byte) { return byte >= ' ' && byte <= '~' ? byte : '.'; };
  std::printf("\nbytes  text        count   share\n");
  for (std::size_t rank = 0; rank < 10 && counts[order[rank]] != 0; ++rank) {
    const unsigned pair = order[rank];
    std::printf("%02x %02x  '%c%c' %12llu  %5.1f%%\n", pair / 256, pair % 256, shown(pair / 256),
                shown(pair % 256), counts[pair],
                100 * static_cast<double>(counts[pair]) / static_cast<double>(total));
  }
}

int main(int argc, char** argv) {
  return example::run([&] {
    if (argc > 2) throw std::runtime_error("usage: byte_pairs [FILE]");
    const std::string path = argc == 2 ? argv[1] : DEFAULT_FILE;
    const std::vector<std::uint8_t> bytes = read_file(path);
    std::printf("Counting the %zu byte pairs of %s\n", bytes.size() - 1, path.c_str());

    std::vector<count> counts(pair_kinds);
    if (cuprim::gpu_count() > 0) {
      const cuprim::gpu gpu;
      cuprim::device_buffer<count> device_counts(gpu, pair_kinds);
      count_pairs(gpu, cuprim::device_buffer<std::uint8_t>(gpu, bytes), device_counts);
      counts = device_counts.to_host();
    } else {
      std::puts("No GPU found: running on cpu.");
      count_pairs(cuprim::cpu{}, bytes, counts);
    }

    std::vector<count> expected(pair_kinds);
    for (std::size_t i = 1; i < bytes.size(); ++i) ++expected[256 * bytes[i - 1] + bytes[i]];
    example::expect(counts == expected, "the counts of a serial loop");
    print_commonest(counts, bytes.size() - 1);
  });
}
