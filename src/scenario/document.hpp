#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/amount.hpp"
#include "scenario/value.hpp"

namespace kickdrift {

/// A scenario as the user gave it: values under known keys, each with the place that it came from.
/// Readers add the defaults that they use, so that its text ends up describing the whole run.
class Document {
 public:
  /// Paths in `text` are relative to `folder`. Throws InputError for a key that is not known.
  Document(std::string_view text, std::string source, const std::filesystem::path& folder = {});

  static Document from_file(const std::filesystem::path& path);

  /// Applies a KEY=VALUE of the command line. The value `default` removes the key or the table.
  void set(std::string_view assignment, const std::string& place = "--set");

  /// A copy, with all of these set.
  Document with(std::span<const std::string> assignments) const;

  /// Whether a key or a table is there.
  bool has(const std::string& key) const { return entries_.contains(key); }

  /// The value of a key, or null.
  const Value* find(const std::string& key) const;

  /// The value of a key, which then counts as used, or null.
  const Value* take(const std::string& key);

  /// What a relative path under `key` starts from.
  std::filesystem::path folder_of(const std::string& key) const { return entries_.at(key).folder; }

  /// The folder that the text came from.
  const std::filesystem::path& home() const { return home_; }

  /// The file and line of a key or a table that is there.
  std::string place_of(const std::string& key) const { return entries_.at(key).place; }

  /// Sets a value that counts as used.
  void put(const std::string& key, Value value);

  /// Removes a key, or a table with its members.
  void erase(const std::string& key);

  /// Notes that a key has a value in `nbody` or `trh`, which `fix_units` then states in the run's
  /// units, so that the text means the same without the stars.
  void note_relative(const std::string& key, const Measure& measure);
  void fix_units(const UnitSystem& units);

  /// "PLACE: KEY is VALUE", or "PLACE: KEY is missing".
  std::string subject(const std::string& key) const;

  /// Throws "SUBJECT, but RULE".
  [[noreturn]] void refuse(const std::string& key, std::string_view rule) const;

  /// Throws if a key that starts with `prefix` has not been used, since it would be lost silently.
  void refuse_unused(std::string_view prefix) const;

  /// The keys whose values are not the same in both.
  std::vector<std::string> differences(const Document& other) const;

  std::string text() const;

 private:
  struct Entry {
    Value value;
    std::string place;
    std::filesystem::path folder;
    bool is_table = false;
    bool used = false;
    std::optional<Measure> relative;
  };

  void add(const std::string& key, Entry entry);

  std::string source_;
  std::filesystem::path home_;
  std::map<std::string, Entry> entries_;
};

}  // namespace kickdrift
