// The text that Agama's Potential.export writes, in the units that it was written in.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace kickdrift {

/// Rows of numbers, all of one length.
using Matrix = std::vector<std::vector<double>>;

/// The potential's spherical harmonics, with a column for each l and m at l (l + 1) + m.
struct AgamaMultipole {
  std::vector<double> radii;
  Matrix potential;  ///< A row for each radius.
  Matrix by_radius;
};

/// Its azimuthal harmonics, with a row for each R and a column for each z.
struct AgamaCylSpline {
  struct Harmonic {
    Matrix potential;
    Matrix by_radius;  ///< Both are empty if the file has no derivatives.
    Matrix by_height;
  };

  std::vector<double> radii;
  std::vector<double> heights;  ///< From 0 if it is mirrored in the plane.
  std::map<int, Harmonic> harmonics;
};

/// The potential is the sum of them all.
struct AgamaExport {
  std::vector<AgamaMultipole> multipoles;
  std::vector<AgamaCylSpline> splines;
};

/// Throws InputError, naming the line and the cause.
AgamaExport read_agama_export(const std::string& bytes, const std::string& source);

}  // namespace kickdrift
