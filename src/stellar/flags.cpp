#include "stellar/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kickdrift::stellar {

Flags::Flags() {
  for (const Flag& flag : cosmic_flags) values_[flag.name].assign(flag.count, flag.usual);
}

double Flags::operator[](std::string_view name) const { return values_.at(name).front(); }

void Flags::set(std::string_view name, const std::vector<double>& values) {
  std::vector<double>& all = values_.at(name);
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = values.at(values.size() == 1 ? 0 : k);
}

std::string Flags::namelist() const {
  std::string text = "&cosmic";
  for (const auto& [name, values] : values_) {
    text += fmt::format(" {}={:.17g}", name, fmt::join(values, ","));
  }
  return text + " /";
}

}  // namespace kickdrift::stellar
