#include "scenario/key_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/limits.hpp"
#include "kickdrift/error.hpp"
#include "scenario/keys.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

std::size_t first_key_under(const std::string& table) {
  return std::ranges::find_if(scenario_keys,
                              [&](std::string_view key) { return key.starts_with(table + '.'); }) -
         scenario_keys.begin();
}

/// A key with the same name in another table is likelier than a misspelling.
std::string_view suggestion_for(const std::string& written, bool is_table) {
  const std::string ending = fmt::format(".{}", written.substr(written.rfind('.') + 1));
  std::vector<std::string_view> all;
  std::vector<std::string_view> same_name;
  for (const std::string_view key : scenario_keys) {
    all.push_back(is_table ? key.substr(0, key.rfind('.')) : key);
    if (all.back().ends_with(ending)) same_name.push_back(all.back());
  }
  return text::nearest(written, same_name.empty() ? all : same_name);
}

}  // namespace

KeyPath::KeyPath(const std::string& written) : plain_(written) {
  for (const std::string_view table : repeated_tables) {
    if (!written.starts_with(table)) continue;
    repeated_ = table;
    const char* bracket = written.c_str() + table.size();
    if (*bracket != '[') return;
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(bracket + 1, written.c_str() + written.size(), index);
    if (error != std::errc{} || *end != ']') return;
    index_ = index;
    plain_ = repeated_ + written.substr(end + 1 - written.c_str());
  }
}

bool KeyPath::is_key() const { return std::ranges::count(scenario_keys, plain_) > 0; }
bool KeyPath::is_table() const { return first_key_under(plain_) < scenario_keys.size(); }

KeyPath KeyPath::with_index(std::size_t index) const {
  KeyPath other = *this;
  other.index_ = index;
  return other;
}

std::string KeyPath::text() const {
  if (repeated_.empty()) return plain_;
  return fmt::format("{}[{}]{}", repeated_, index_.value_or(0), plain_.substr(repeated_.size()));
}

std::string KeyPath::table() const {
  const std::string whole = text();
  return whole.substr(0, whole.rfind('.'));
}

std::string KeyPath::heading() const {
  return repeated_.empty() ? fmt::format("[{}]", table()) : fmt::format("[[{}]]", repeated_);
}

std::tuple<std::size_t, std::size_t, std::size_t> KeyPath::rank() const {
  return {first_key_under(plain_.substr(0, plain_.rfind('.'))), index_.value_or(0),
          std::ranges::find(scenario_keys, plain_) - scenario_keys.begin()};
}

KeyPath known_key(const Assignment& assignment, const std::string& place) {
  KeyPath key(assignment.key);
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format("{}: {} {}", place, text::excerpt(assignment.key), problem));
  };
  if (assignment.is_table && key.is_key()) refuse("takes a value, and is not a table");
  if (!assignment.is_table && key.is_table()) {
    refuse(fmt::format("is a table, with keys such as {}",
                       scenario_keys.at(std::get<0>(KeyPath(key.text() + ".").rank()))));
  }
  if (!key.is_key() && !key.is_table()) {
    refuse(fmt::format("is not a known {}; the nearest is {}",
                       assignment.is_table ? "table" : "key",
                       suggestion_for(assignment.key, assignment.is_table)));
  }
  if (std::get<1>(key.rank()) >= limits::repeated_tables) {
    refuse(fmt::format("is past the limit of {} such tables", limits::repeated_tables));
  }
  return key;
}

}  // namespace kickdrift
