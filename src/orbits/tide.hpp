// What other bodies do to an orbit, and whether it can be averaged or will last under that.
#pragma once

#include "core/potentials.hpp"
#include "orbits/forest.hpp"

namespace kickdrift::orbits {

/// What a perturber must know of an orbit to tell how much it disturbs it.
struct OrbitScale {
  double gm = 0;
  double size = 0;
  double frequency = 0;
  bool is_pinned = false;  ///< Then a uniform pull disturbs it too.
};

/// Of the outermost orbit, with the size of the whole tree.
OrbitScale scale_of(Tree tree);

struct Disturbance {
  double strength = 0;  ///< The tide at the apocentre, over the orbit's own pull.
  double haste = 0;     ///< The rate of the passage, over the mean motion.

  /// About how wrong the orbit would be if it were averaged: a passage that is not adiabatic also
  /// changes its energy.
  double of_averaging() const;
};

/// By a body of `gm` at `distance`, which passes with `speed`.
Disturbance disturbance(const OrbitScale& orbit, double gm, double distance, double speed = 0);

/// The strength of a tide G m / d^3, or of a sum of such.
inline double strength_of(const OrbitScale& orbit, double tide) {
  return tide * orbit.size * orbit.size * orbit.size / orbit.gm;
}

/// An orbit whose pericentre turns too fast for a tide to stretch it is quenched. It acts as a
/// circle with this times its squared axis,
inline double mean_square_radius(const OrbitShape& shape) {
  return 1 + 1.5 * norm_squared(shape.e);
}

/// and a change of j tilts it as a whole.
inline OrbitShape tilt_of(const OrbitShape& shape, Vec3 change) {
  return {(-dot(shape.e, change) / norm_squared(shape.j)) * shape.j, change};
}

/// The pull of distant masses round a point, to first order.
struct Tide {
  Vec3 pull;
  SymmetricTensor tensor;

  /// Of a body of `gm` at `offset` from that point.
  void add(double gm, Vec3 offset);
  /// The root of the sum of the tensor's squared components.
  double size() const;
  /// How fast it turns an averaged orbit.
  OrbitShape rate_of(const Orbit& orbit, bool is_quenched) const;
};

/// An orbit with its mass spread along it: the averages of r^l P_l over the mean anomaly, up to the
/// hexadecapole. Its shape follows Milankovitch's equations (Tremaine, Touma & Namouni 2009).
class Ring {
 public:
  /// What a perturber of unit G m does, beyond what it would do to a point mass.
  struct Coupling {
    double potential = 0;  ///< Minus the energy, per unit reduced mass.
    Vec3 gradient;         ///< Of `potential`, in the perturber's position.
    OrbitShape rate;
  };

  Ring() = default;
  /// If `is_quenched`, the pericentre turns so fast that the ring is averaged over that too.
  Ring(const Orbit& orbit, double semi_major_axis, bool is_quenched);

  Coupling coupling(const OrbitShape& shape, Vec3 position) const;
  /// That member of it alone, without the work of the others.
  double potential(const OrbitShape& shape, Vec3 position) const;

 private:
  Coupling expansion(const OrbitShape& shape, Vec3 position) const;

  double k1_ = 0;
  double k2_ = 0;
  double k3_ = 0;
  double k4_ = 0;
  double per_momentum_ = 0;
  bool is_quenched_ = false;
};

/// How fast an acceleration changes the shape of an orbit of constant size, by Gauss's equations.
OrbitShape rate_under(const KeplerOrbit& orbit, double semi_major_axis, Vec3 acceleration);

/// The least, over the orbits of a tree, of the outer pericentre over the one that is just stable.
/// That is Mardling & Aarseth's (2001, eq. 90) with their factor for the inclination, or for
/// planets a gap of some Hill radii. It is zero if an orbit is not bound.
double clearance(Tree tree);

/// The same for one orbit and that of one of its parts. Planets need more room if `is_crowded`.
double clearance(const Orbit& inner, const Orbit& outer, bool is_crowded = false);

/// Whether both are those of planets round one star.
bool are_planets(const Orbit& inner, const Orbit& outer);

}  // namespace kickdrift::orbits
