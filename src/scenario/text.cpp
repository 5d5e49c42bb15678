#include "scenario/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <numeric>
#include <vector>

namespace kickdrift::text {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string folded(std::string_view text) {
  std::string plain(text);
  // Papers and web pages put these between a number and its unit.
  for (const char* space : {"\u00a0", "\u2009", "\u202f"}) boost::replace_all(plain, space, " ");
  return boost::to_lower_copy(boost::trim_copy(plain));
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  return std::ranges::min(candidates, {}, [start = word.substr(0, 100)](std::string_view each) {
    return edit_distance(start, each);
  });
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 80);
  const auto continues_character = [](unsigned char byte) { return byte >> 6U == 2; };
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, ' ');
  return length < text.size() ? shown + "..." : shown;
}

}  // namespace kickdrift::text
