#include "io/tables/decimal_marks.hpp"

#include <fmt/core.h>

#include "io/tables/lines.hpp"

namespace kickdrift::tables {
namespace {

bool could_be_thousands(std::string_view cell) {
  const std::string number = unquoted(cell);
  const std::size_t digit = number.find_first_of("0123456789,");
  const std::size_t comma = number.find(',');
  return comma > digit && comma - digit <= 3 && number[digit] != '0' && number.size() - comma == 4;
}

}  // namespace

void DecimalMarks::note(std::string_view number, std::uint64_t line) {
  if (!point_ && number.find('.') != std::string_view::npos) point_ = {excerpt(number), line};
  if (!comma_is_decimal_ && number.find(',') != std::string_view::npos) {
    if (!comma_) comma_ = {excerpt(number), line};
    comma_is_decimal_ = !could_be_thousands(number);
  }
  if (!point_ || !comma_) return;
  refuse(source_, line,
         fmt::format("{} on line {} has a point and {} on line {} a comma; use one decimal mark, "
                     "and none between thousands",
                     point_->number, point_->line, comma_->number, comma_->line));
}

void DecimalMarks::finish(Separator separator) const {
  // Semicolons separate cells just where the comma is the decimal mark.
  if (!comma_ || comma_is_decimal_ || separator == Separator::semicolon) return;
  refuse(source_, comma_->line,
         fmt::format("the comma in {} could be a decimal mark or stand between thousands; write "
                     "the numbers with a decimal point",
                     comma_->number));
}

}  // namespace kickdrift::tables
