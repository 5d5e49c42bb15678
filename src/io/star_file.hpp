#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Stars as another program wrote them: the file's own numbers, in the file's order.
struct StarFile {
  Particles stars;
  std::optional<double> time;  ///< If the file states one, in its length over its velocity.
  std::string format;          ///< What the file was taken for, to tell the user.
};

/// Reads a text table of any known layout. Throws InputError, naming the line and the cause.
StarFile read_star_table(const std::filesystem::path& path);

/// The same, from a stream that can seek. Messages call it `source`.
StarFile read_star_table(std::istream& input, const std::string& source);

/// Replaces the IDs by the rows, unless every star has one of its own that a snapshot can hold.
/// Returns whether it did.
bool number_rows_unless_keyed(Particles& stars);

/// Throws InputError unless these are stars that can be evolved: at least one, all finite, no
/// negative mass, unique IDs. Without `softened`, two stars at one point are refused too.
void validate_stars(const Particles& stars, const std::string& source, bool softened);

/// Tables with all 17 digits. `galactocentric` adds the origin to every star. Only CSV has room
/// for IDs, components, `position_low` and an origin that has not been added.
std::string format_csv(const Particles& stars, bool galactocentric);
std::string format_dat10(const Particles& stars, bool galactocentric);

}  // namespace kickdrift
