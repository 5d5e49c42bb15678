#include "scenario/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "core/limits.hpp"
#include "core/plain_file.hpp"
#include "kickdrift/error.hpp"
#include "scenario/key_path.hpp"
#include "scenario/text.hpp"

namespace kickdrift {

Document::Document(std::string_view text, std::string source, const std::filesystem::path& folder)
    : source_(std::move(source)), home_(folder) {
  for (Assignment& each : parse_toml(text, source_)) {
    const std::string place = fmt::format("{}:{}", source_, each.line);
    const std::string key = known_key(each, place).text();
    if (!each.is_table && has(key)) {
      throw InputError(fmt::format("{}: {} is given twice", place, key));
    }
    add(key, {std::move(each.value), place, folder, each.is_table});
  }
}

Document Document::from_file(const std::filesystem::path& path) {
  std::ifstream file = open_plain_file(path, "expected a TOML scenario", limits::scenario_bytes);
  return {std::string(std::istreambuf_iterator<char>(file), {}), path.string(), path.parent_path()};
}

void Document::set(std::string_view assignment, const std::string& place) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("{} {}: expected KEY=VALUE, as in run.end=10", place,
                                 text::excerpt(assignment)));
  }
  const std::string written = text::folded(assignment.substr(0, equals));
  const std::string value = boost::trim_copy(std::string(assignment.substr(equals + 1)));

  // A value that is not TOML is text, so that "100 Myr" needs no quotes beyond the shell's.
  std::vector<Assignment> parsed;
  try {
    parsed = parse_toml(fmt::format("v = {}", value), place);
  } catch (const InputError&) {
    if (value.starts_with('[') || value.starts_with('{')) throw;
    parsed = {{.key = "v", .value = {value}}};
  }

  const bool remove = value == "default";
  const KeyPath target(written);
  if (remove) known_key({.key = written, .is_table = target.is_table()}, place);
  for (const Assignment& each : parsed) {
    const std::string key = written + each.key.substr(1);
    if (!remove) known_key({key, each.value, 0, each.is_table}, place);
  }
  if (target.needs_index() && has(target.with_index(1).table())) {
    throw InputError(fmt::format("{} {}: the scenario has several, so say which, as in {}", place,
                                 written, target.with_index(0).text()));
  }
  erase(target.is_table() ? target.as_written() : target.text());
  if (remove) return;
  for (Assignment& each : parsed) {
    each.key = written + each.key.substr(1);
    add(known_key(each, place).text(), {each.value, place, {}, each.is_table});
  }
}

Document Document::with(std::span<const std::string> assignments) const {
  Document changed = *this;
  for (const std::string& assignment : assignments) changed.set(assignment);
  return changed;
}

const Value* Document::find(const std::string& key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? nullptr : &entry->second.value;
}

const Value* Document::take(const std::string& key) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return nullptr;
  entry->second.used = true;
  return &entry->second.value;
}

void Document::put(const std::string& key, Value value) {
  add(key,
      {.value = std::move(value), .place = has(key) ? entries_[key].place : source_, .used = true});
}

void Document::add(const std::string& key, Entry entry) {
  for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
    entries_.try_emplace(key.substr(0, dot), Entry{.place = entry.place, .is_table = true});
  }
  entries_[key] = std::move(entry);
}

void Document::erase(const std::string& key) {
  std::erase_if(entries_, [&](const auto& entry) {
    const std::string& each = entry.first;
    return each == key || each.starts_with(key + '.') || each.starts_with(key + '[');
  });
}

void Document::note_relative(const std::string& key, const Measure& measure) {
  entries_.at(key).relative = measure;
}

void Document::fix_units(const UnitSystem& units) {
  for (auto& [key, entry] : entries_) {
    const std::optional<Measure> measure = std::exchange(entry.relative, std::nullopt);
    if (!measure) continue;
    auto* list = std::get_if<Value::List>(&entry.value.data);
    for (Value& value : list != nullptr ? std::span(*list) : std::span(&entry.value, 1)) {
      const Amount amount(value, *measure, units.run, subject(key));
      if (amount.is_relative()) value = value_of(amount.in(units), *measure, units.run);
    }
  }
}

std::string Document::subject(const std::string& key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) {
    const Entry& entry = found->second;
    return fmt::format("{}: {} is {}", entry.place, key,
                       entry.is_table ? "given" : text::excerpt(entry.value.text()));
  }
  const auto table = entries_.find(key.substr(0, key.rfind('.')));
  return fmt::format("{}: {} is missing", table == entries_.end() ? source_ : table->second.place,
                     key);
}

void Document::refuse(const std::string& key, std::string_view rule) const {
  throw InputError(fmt::format("{}, but {}", subject(key), rule));
}

void Document::refuse_unused(std::string_view prefix) const {
  for (const auto& [key, entry] : entries_) {
    if (!key.starts_with(prefix) || entry.is_table || entry.used) continue;
    refuse(key, fmt::format("has no effect with the other settings; remove it, or add "
                            "--set {}=default",
                            key));
  }
}

std::vector<std::string> Document::differences(const Document& other) const {
  std::set<std::string> keys;
  for (const auto& [one, two] : {std::pair{this, &other}, std::pair{&other, this}}) {
    for (const auto& [key, entry] : one->entries_) {
      if (entry.is_table) continue;
      if (!two->has(key) || two->entries_.at(key).value.text() != entry.value.text()) {
        keys.insert(key);
      }
    }
  }
  return {keys.begin(), keys.end()};
}

std::string Document::text() const {
  std::vector<KeyPath> keys;
  for (const auto& [key, entry] : entries_) {
    if (!entry.is_table) keys.emplace_back(key);
  }
  std::ranges::sort(keys, {}, &KeyPath::rank);

  const bool has_several_clusters = std::ranges::any_of(
      entries_, [](const auto& entry) { return entry.first.starts_with("cluster["); });
  std::string toml;
  std::string table;
  for (const KeyPath& key : keys) {
    const bool is_one_of_several = key.heading() == "[cluster]" && has_several_clusters;
    if (key.table() != table)
      toml += fmt::format("\n{}\n", is_one_of_several ? "[[cluster]]" : key.heading());
    table = key.table();
    toml += fmt::format("{} = {}\n", key.name(), entries_.at(key.text()).value.text());
  }
  return toml;
}

}  // namespace kickdrift
