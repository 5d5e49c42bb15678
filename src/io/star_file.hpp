#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Stars as another program wrote them: the file's own numbers, in the file's order.
struct StarFile {
  Particles stars;
  std::optional<double> time;  ///< If the file states one, in its length over its velocity.
  std::string format;          ///< What the file was taken for, to tell the user.
  std::vector<std::string> warnings;
  std::vector<std::uint8_t> types;  ///< Hurley's, if the file has them.
};

/// Reads a text table of any known layout. Throws InputError, naming the line and the cause.
/// `columns`, as in "id,_,x,y,z,vx,vy,vz,m", overrules whatever the table says or suggests.
StarFile read_star_table(const std::filesystem::path& path,
                         const std::optional<std::string>& columns = {});

/// The same, from a stream that can seek. Messages call it `source`.
StarFile read_star_table(std::istream& input, const std::string& source,
                         const std::optional<std::string>& columns = {});

/// Replaces the IDs by the rows, unless every star has one of its own. Returns whether it did.
bool number_rows_unless_keyed(Particles& stars);

/// Tells the user that a file's IDs were replaced, and why.
std::string renumbering_warning(const std::string& source, std::string_view cause);

/// Throws InputError unless these are stars that can be evolved: at least one, all finite, no
/// negative mass, unique IDs. Without `softened`, two stars at one point are refused too.
void validate_stars(const Particles& stars, const std::string& source, bool softened);

/// Tables with all 17 digits. `galactocentric` adds the origin to every star. Only CSV has room
/// for IDs, components, stellar types, `position_low` and an origin that has not been added.
std::string format_csv(const Particles& stars, bool galactocentric,
                       std::span<const std::uint8_t> types = {});
std::string format_dat10(const Particles& stars, bool galactocentric);

}  // namespace kickdrift
