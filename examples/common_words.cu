// Usage: common_words FILE. Prints the commonest words of a UTF-8 text.
//
// Words become 64-bit hashes, which are far too sparse to be bins. `distinct_keys` gives each one a
// bin, and one `aggregate` then finds how often each word comes, and where it first does.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cuprim/grouping.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "example.hpp"

/// A word is whatever lies between spaces, as `wc -w` counts them.
std::vector<std::wstring> read_words(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  const std::string bytes{std::istreambuf_iterator<char>(file), {}};
  std::wstring text(bytes.size(), 0);
  const std::size_t length = std::mbstowcs(text.data(), bytes.c_str(), text.size());
  if (length > text.size() || bytes.find('\0') != std::string::npos)
    throw std::runtime_error(path + " is not a UTF-8 text file; save it as one");
  const std::size_t mark = text[0] == L'\ufeff' ? 1 : 0;
  std::wistringstream words(text.substr(mark, length - mark));
  return {std::istream_iterator<std::wstring, wchar_t>(words), {}};
}

/// For each distinct word.
struct word_counts {
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> firsts;
};

struct position {
  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t i) const { return i; }
};

template <class Executor, class Groups, class Numbers>
void count_groups(const Executor& executor, const Groups& groups, Numbers& counts,
                  Numbers& firsts) {
  const auto positions = cuprim::computed<std::int64_t>(groups.indices().size(), position{});
  cuprim::fill(executor, counts, 0);
  cuprim::fill(executor, firsts, INT64_MAX);
  cuprim::aggregate(executor, groups.indices(), cuprim::agg::count(counts),
                    cuprim::agg::reduce(positions, firsts, cuprim::op::min{}));
}

word_counts count_on_gpu(const std::vector<std::uint64_t>& hashes) {
  const cuprim::gpu gpu;
  const cuprim::device_buffer<std::uint64_t> keys(gpu, hashes);
  const auto groups = cuprim::distinct_keys(gpu, keys);
  cuprim::device_buffer<std::int64_t> counts(gpu, groups.size());
  cuprim::device_buffer<std::int64_t> firsts(gpu, groups.size());
  count_groups(gpu, groups, counts, firsts);
  return {counts.to_host(), firsts.to_host()};
}

word_counts count_on_cpu(const std::vector<std::uint64_t>& hashes) {
  std::wcout << "Running on cpu, as there is no GPU.\n";
  const auto groups = cuprim::distinct_keys(cuprim::cpu{}, hashes);
  word_counts found{std::vector<std::int64_t>(groups.size()),
                    std::vector<std::int64_t>(groups.size())};
  count_groups(cuprim::cpu{}, groups, found.counts, found.firsts);
  return found;
}

int main(int argc, char** argv) {
  return example::run([&] {
    if (argc != 2) throw std::runtime_error("usage: common_words FILE");
    std::locale::global(std::locale("C.UTF-8"));
    const std::vector<std::wstring> words = read_words(argv[1]);
    std::vector<std::uint64_t> hashes(words.size());
    std::transform(words.begin(), words.end(), hashes.begin(), std::hash<std::wstring>{});
    const word_counts found = cuprim::gpu_count() > 0 ? count_on_gpu(hashes) : count_on_cpu(hashes);

    std::map<std::wstring, std::int64_t> expected;
    for (const std::wstring& word : words) ++expected[word];
    std::vector<std::pair<std::int64_t, std::wstring>> ranking;
    for (std::size_t g = 0; g < found.counts.size(); ++g) {
      const std::wstring& word = words[found.firsts[g]];
      example::expect(found.counts[g] == expected[word], "the counts of a serial loop");
      ranking.emplace_back(-found.counts[g], word);
    }
    std::sort(ranking.begin(), ranking.end());
    std::wcout << words.size() << " words, " << ranking.size() << " of them distinct\n";
    ranking.resize(std::min<std::size_t>(ranking.size(), 10));
    for (const auto& [negated, word] : ranking) std::wcout << -negated << '\t' << word << '\n';
  });
}
