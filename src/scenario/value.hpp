#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// TOML as a flat list of keys and values. Only value.cpp knows the library that reads it.
namespace kickdrift {

struct Value {
  using List = std::vector<Value>;
  std::variant<bool, std::int64_t, double, std::string, List> data;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }

  /// As TOML, with all its digits.
  std::string text() const;
};

/// Keys are dotted paths in lower case, in which a repeated table has an index: field[0].kind.
struct Assignment {
  std::string key;
  Value value;
  std::size_t line = 0;
  bool is_table = false;  ///< Then it has no value, and its members follow.
};

/// Throws InputError, naming `source`, the line and the cause.
std::vector<Assignment> parse_toml(std::string_view text, const std::string& source);

}  // namespace kickdrift
