#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/tables/cells.hpp"

namespace kickdrift::tables {

/// Watches a table's numbers, so that a mark between thousands is never read as a decimal one.
class DecimalMarks {
 public:
  explicit DecimalMarks(std::string source) : source_(std::move(source)) {}

  /// Refuses a table that has both points and commas in its numbers.
  void note(std::string_view number, std::uint64_t line);

  /// Refuses a table whose every comma could stand between thousands, as in 1,234.
  void finish(Separator separator) const;

 private:
  struct Sighting {
    std::string number;
    std::uint64_t line;
  };

  std::string source_;
  std::optional<Sighting> point_;
  std::optional<Sighting> comma_;
  bool comma_is_decimal_ = false;
};

}  // namespace kickdrift::tables
