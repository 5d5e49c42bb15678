#include "scenario/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/limits.hpp"
#include "kickdrift/error.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// The library would follow a dotted key of any depth by recursion.
void refuse_deep_keys(std::string_view text, const std::string& source) {
  std::size_t dots = 0;
  std::size_t line = 1;
  bool in_comment = false;
  for (const char c : text) {
    if (c == '\n') ++line;
    in_comment = c == '#' || (in_comment && c != '\n');
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && !in_comment && ++dots > limits::scenario_depth) {
      throw InputError(fmt::format("{}:{}: keys are nested deeper than the limit of {}", source,
                                   line, limits::scenario_depth));
    }
  }
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1; --number) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

/// The usual reasons that a typed line is not TOML.
std::string_view advice_for(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("“") || has("”") || has("‘") || has("’")) return "; use straight quotes, as in \"2 pc\"";
  if (has("\\")) return "; write a path with / or in 'single quotes'";
  if (!has("="))
    return "; a scenario has [tables] and lines of key = value, and # starts a comment";
  if (has(",") && !has("[") && !has("{")) return "; a number takes a decimal point and no commas";
  if (!has("\"")) return "; names, fractions and values with a unit need quotes, as in \"2 pc\"";
  return "";
}

class Flattener {
 public:
  explicit Flattener(const std::string& source) : source_(source) {}

  void add_members(const toml::table& table, const std::string& prefix) {
    for (const auto& [key, node] : table) add(node, prefix + text::folded(key.str()));
  }

  std::vector<Assignment> assignments;

 private:
  void add(const toml::node& node, const std::string& key) {
    const std::size_t line = node.source().begin.line;
    if (const toml::table* table = node.as_table()) {
      assignments.push_back({.key = key, .line = line, .is_table = true});
      add_members(*table, key + '.');
    } else if (node.is_array_of_tables()) {
      std::size_t index = 0;
      for (const toml::node& each : *node.as_array())
        add(each, fmt::format("{}[{}]", key, index++));
    } else {
      assignments.push_back({key, value_of(node, key), line});
    }
  }

  Value value_of(const toml::node& node, const std::string& key) const {
    if (const auto* flag = node.as_boolean()) return {flag->get()};
    if (const auto* integer = node.as_integer()) return {integer->get()};
    if (const auto* real = node.as_floating_point()) return {real->get()};
    if (const auto* string = node.as_string()) return {string->get()};
    if (!node.is_array()) {
      throw InputError(fmt::format("{}:{}: {} must hold numbers or text", source_,
                                   node.source().begin.line, text::excerpt(key)));
    }
    Value::List list;
    for (const toml::node& each : *node.as_array()) list.push_back(value_of(each, key));
    return {std::move(list)};
  }

  const std::string& source_;
};

}  // namespace

std::vector<Assignment> parse_toml(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(source + " is binary or UTF-16, but a scenario is TOML text in UTF-8");
  }
  refuse_deep_keys(text, source);
  try {
    Flattener flattener(source);
    flattener.add_members(toml::parse(text), "");
    return std::move(flattener.assignments);
  } catch (const toml::parse_error& error) {
    const std::size_t number = error.source().begin.line;
    const std::string_view line = line_of(text, number);
    throw InputError(fmt::format("{}:{}: `{}` is not valid TOML ({}){}", source, number,
                                 text::excerpt(line), error.description(), advice_for(line)));
  }
}

std::string Value::text() const {
  if (const auto* flag = as<bool>()) return *flag ? "true" : "false";
  if (const auto* integer = as<std::int64_t>()) return std::to_string(*integer);
  if (const auto* real = as<double>()) {
    return *real == 0 && std::signbit(*real) ? "-0.0" : fmt::format("{}", *real);
  }
  if (const auto* string = as<std::string>()) {
    std::ostringstream quoted;
    quoted << toml::toml_formatter(toml::value(*string), toml::format_flags::allow_unicode_strings);
    return quoted.str();
  }
  const List& list = std::get<List>(data);
  std::vector<std::string> items(list.size());
  std::ranges::transform(list, items.begin(), &Value::text);
  if (list.empty() || list.front().as<List>() == nullptr) {
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  return fmt::format("[\n  {},\n]", fmt::join(items, ",\n  "));
}

}  // namespace kickdrift
