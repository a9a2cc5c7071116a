// Builds the text of errors in one function, so that a check costs its caller little code.
#pragma once

#include <cuprim/core/config.hpp>
#include <initializer_list>
#include <string>
#include <type_traits>

namespace cuprim::detail {

/// Some text, or an integer.
struct message_part {
  message_part(const char* words) : text(words) {}
  message_part(const std::string& words) : text(words.c_str()) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  message_part(Integer number) : bits(static_cast<unsigned long long>(number)) {
    if constexpr (std::is_signed_v<Integer>) negative = number < 0;
  }

  const char* text = nullptr;
  unsigned long long bits = 0;
  bool negative = false;
};

CUPRIM_DETAIL_COLD inline std::string message(std::initializer_list<message_part> parts) {
  std::string whole;
  for (const message_part& part : parts) {
    if (part.text != nullptr) {
      whole += part.text;
    } else {
      if (part.negative) whole += '-';
      whole += std::to_string(part.negative ? 0 - part.bits : part.bits);
    }
  }
  return whole;
}

}  // namespace cuprim::detail
