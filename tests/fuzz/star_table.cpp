#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "io/star_file.hpp"
#include "kickdrift/error.hpp"

/// Any bytes are either refused in one line, or are stars that survive being written and read.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kickdrift;
  Particles stars;
  try {
    std::istringstream input(std::string(data, data + size));
    stars = read_star_table(input, "fuzz").stars;
    validate_stars(stars, "fuzz", /*softened=*/false);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find_first_of("\r\n") != std::string::npos) std::abort();
    return 0;
  }
  std::istringstream written(format_csv(stars, /*galactocentric=*/false));
  if (read_star_table(written, "written").stars != stars) std::abort();
  return 0;
}
