#include "scenario/quantity.hpp"

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "kickdrift/error.hpp"

namespace {

template <class Holds>
void refused_or(const Holds& holds) {
  try {
    if (!holds()) std::abort();
  } catch (const kickdrift::InputError&) {
  }
}

}  // namespace

/// Any bytes are either refused, or are finite sizes.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kickdrift;
  const std::string text(data, data + size);
  for (const Measure& measure : {measures::length, measures::velocity, measures::proper_motion}) {
    refused_or([&] { return std::isfinite(convert(parse_quantity(text), measure)); });
  }
  refused_or([&] { return parse_duration(text) >= 0; });
  refused_or([&] {
    const FileUnits units = parse_file_units(text);
    const auto is_size = [](double value) { return value > 0 && std::isfinite(value); };
    return is_size(units.mass) && is_size(units.length) && is_size(units.velocity);
  });
  return 0;
}
