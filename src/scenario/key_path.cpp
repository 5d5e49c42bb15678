#include "scenario/key_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/limits.hpp"
#include "kickdrift/error.hpp"
#include "scenario/keys.hpp"
#include "scenario/text.hpp"
#include "stellar/flags.hpp"

namespace kickdrift {

const std::vector<std::string> scenario_keys = [] {
  std::vector<std::string> keys(own_keys.begin(), own_keys.end());
  auto place = std::ranges::find(keys, "stellar_evolution.seed");
  for (const stellar::Flag& flag : stellar::cosmic_flags) {
    place = keys.insert(place + 1, fmt::format("stellar_evolution.cosmic.{}", flag.name));
  }
  return keys;
}();

namespace {

std::size_t first_key_under(const std::string& table) {
  const std::string start = table + '.';
  return std::ranges::find_if(scenario_keys,
                              [&](std::string_view key) { return key.starts_with(start); }) -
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

constexpr std::string_view cluster_table = "cluster";

/// Removes the index in brackets that follows `table` at the start of `key`, and returns it.
std::optional<std::size_t> take_index(std::string& key, std::string_view table) {
  if (!key.starts_with(table) || key[table.size()] != '[') return std::nullopt;
  const char* bracket = key.c_str() + table.size();
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(bracket + 1, key.c_str() + key.size(), index);
  if (error != std::errc{} || *end != ']') return std::nullopt;
  key.erase(table.size(), end + 1 - bracket);
  return index;
}

}  // namespace

KeyPath::KeyPath(const std::string& written) : plain_(written) {
  cluster_ = take_index(plain_, cluster_table).value_or(0);
  for (const std::string_view table : repeated_tables) {
    if (!plain_.starts_with(table)) continue;
    repeated_ = table;
    index_ = take_index(plain_, table);
  }
}

bool KeyPath::is_key() const { return std::ranges::count(scenario_keys, plain_) > 0; }
bool KeyPath::is_table() const { return first_key_under(plain_) < scenario_keys.size(); }

KeyPath KeyPath::with_index(std::size_t index) const {
  KeyPath other = *this;
  other.index_ = index;
  return other;
}

std::string KeyPath::as_written() const {
  std::string whole = plain_;
  if (index_) whole.insert(repeated_.size(), fmt::format("[{}]", *index_));
  if (cluster_ > 0) whole.insert(cluster_table.size(), fmt::format("[{}]", cluster_));
  return whole;
}

std::string KeyPath::text() const {
  return (repeated_.empty() ? *this : with_index(index_.value_or(0))).as_written();
}

std::string KeyPath::table() const {
  const std::string whole = text();
  return whole.substr(0, whole.rfind('.'));
}

std::string KeyPath::heading() const {
  if (!repeated_.empty()) return fmt::format("[[{}]]", repeated_);
  return fmt::format("[{}]", plain_.substr(0, plain_.rfind('.')));
}

std::tuple<std::size_t, std::size_t, std::size_t, std::size_t> KeyPath::rank() const {
  return {plain_.starts_with(cluster_table) ? cluster_ : limits::repeated_tables,
          first_key_under(plain_.substr(0, plain_.rfind('.'))), index_.value_or(0),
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
                       scenario_keys.at(std::get<1>(KeyPath(key.text() + ".").rank()))));
  }
  if (!key.is_key() && !key.is_table()) {
    refuse(fmt::format("is not a known {}; the nearest is {}",
                       assignment.is_table ? "table" : "key",
                       suggestion_for(assignment.key, assignment.is_table)));
  }
  if (key.largest_index() >= limits::repeated_tables) {
    refuse(fmt::format("is past the limit of {} such tables", limits::repeated_tables));
  }
  return key;
}

}  // namespace kickdrift
