#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "scenario/value.hpp"

namespace kickdrift {

/// A dotted key or table, with the index that it has if it lies in a repeated table. Of several
/// clusters the first is `cluster` itself, and the others are cluster[1] and so on.
class KeyPath {
 public:
  explicit KeyPath(const std::string& written);

  bool is_key() const;
  bool is_table() const;

  /// Whether this is a key of a repeated table, written without saying which.
  bool needs_index() const { return !repeated_.empty() && !index_ && is_key(); }
  KeyPath with_index(std::size_t index) const;

  /// In full, as field[0].kind.
  std::string text() const;

  /// For a key: field[0], [[field]] and kind.
  std::string table() const;
  std::string heading() const;
  std::string name() const { return plain_.substr(plain_.rfind('.') + 1); }

  /// Sorts keys as they are written in a file.
  std::tuple<std::size_t, std::size_t, std::size_t, std::size_t> rank() const;

  /// In full, but with an index only if it was given one.
  std::string as_written() const;
  std::size_t largest_index() const { return std::max(cluster_, index_.value_or(0)); }

 private:
  std::string plain_;     ///< Without the index.
  std::string repeated_;  ///< The repeated table that it lies in, if any.
  std::optional<std::size_t> index_;
  std::size_t cluster_ = 0;
};

/// All that a scenario may have, with COSMIC's flags.
extern const std::vector<std::string> scenario_keys;

/// The key of an assignment. Throws InputError, naming `place` and the nearest key that is known.
KeyPath known_key(const Assignment& assignment, const std::string& place);

}  // namespace kickdrift
