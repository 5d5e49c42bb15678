#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/clouds.hpp"
#include "core/patterns.hpp"
#include "core/potential_table.hpp"
#include "core/potentials.hpp"

namespace kickdrift {

using Potential =
    std::variant<Harmonic, Plummer, Hernquist, Nfw, MiyamotoNagai, Logarithmic, CutoffBulge,
                 PotentialTable, Bar, SpiralArms, Clouds, LinearTide, UniformPull>;

/// What a term is to the cluster. All pull alike, but the measurements tell them apart.
enum class Role : std::uint8_t {
  galaxy,  ///< Matter round the galactic centre. It sets the tide, and brakes.
  ripple,  ///< Adds no mass: a bar, arms, clouds or the galaxy's reflex.
  body,    ///< Matter on a path of its own.
  gas,     ///< Matter round the frame's origin, which it follows.
  tensor,  ///< A tide round that origin.
};

/// Where a potential is at one instant, how it is turned about z, and how strong it is.
struct Pose {
  Vec3 centre;
  Vec3 velocity;
  double cosine = 1;  ///< Of its angle, which runs from -x toward +y as the Milky Way turns.
  double sine = 0;
  double speed = 0;        ///< Of that angle.
  double share = 1;        ///< Of its stated strength,
  double growth_rate = 0;  ///< and the rate of that.

  KD_HOST_DEVICE Vec3 to_own_frame(Vec3 position) const {
    const Vec3 p = position - centre;
    return {cosine * p.x - sine * p.y, sine * p.x + cosine * p.y, p.z};
  }

  /// From the potential's `own` value at `p` in its frame.
  KD_HOST_DEVICE FieldValue seen_from_outside(Vec3 p, const FieldValue& own) const {
    const Vec3 a = own.acceleration;
    const Vec3 pull{cosine * a.x + sine * a.y, cosine * a.y - sine * a.x, a.z};
    const double rate = own.rate + speed * (a.x * p.y - a.y * p.x) + dot(pull, velocity);
    return {share * own.potential, share * pull, growth_rate * own.potential + share * rate};
  }
};

/// A potential as it is at one instant. core/field_history.hpp says how one changes.
struct FieldTerm {
  template <class Shape>
  requires std::is_constructible_v<Potential, Shape> FieldTerm(const Shape& potential,
                                                               Role part = Role::galaxy)
      : shape(potential), role(part) {}

  KD_HOST_DEVICE bool is_carried() const { return role == Role::gas || role == Role::tensor; }

  /// In the potential's own frame, of a star at `offset` from the frame's `origin`.
  KD_HOST_DEVICE Vec3 place_of(Vec3 origin, Vec3 offset) const {
    return pose.to_own_frame(is_carried() ? offset : origin + offset);
  }

  Potential shape;
  Role role;
  bool changes = false;  ///< If not, it is part of the galaxy and has the plain pose.
  Pose pose;
  double size =
      0;  ///< Of a body, or the least cloud: the distance within which its pull is smooth.
};

/// An external field at one instant: the sum of its terms.
using Field = std::vector<FieldTerm>;

/// It does by hand what std::visit does, which the GPU cannot compile. Without `WithPotential` only
/// the acceleration is sure to be there.
template <bool WithPotential, std::size_t Index = 0>
KD_HOST_DEVICE FieldValue value_of_shape(const Potential& potential, Vec3 p) {
  if constexpr (Index < std::variant_size_v<Potential>) {
    const auto* shape = std::get_if<Index>(&potential);
    if (shape == nullptr) return value_of_shape<WithPotential, Index + 1>(potential, p);
    if constexpr (requires { shape->at(p); }) {
      return shape->at(p);
    } else {
      return {WithPotential ? shape->potential(p) : 0, shape->acceleration(p)};
    }
  } else {
    return {};
  }
}

/// At `offset` from the frame's `origin`, as are all below.
[[gnu::noinline]] KD_HOST_DEVICE inline FieldValue term_value(const FieldTerm& term, Vec3 origin,
                                                              Vec3 offset) {
  const Vec3 p = term.place_of(origin, offset);
  return term.pose.seen_from_outside(p, value_of_shape<true>(term.shape, p));
}

[[gnu::noinline]] KD_HOST_DEVICE inline Vec3 term_acceleration(const FieldTerm& term, Vec3 origin,
                                                               Vec3 offset) {
  if (term.changes) return term_value(term, origin, offset).acceleration;
  return value_of_shape<false>(term.shape, origin + offset).acceleration;
}

/// `terms` is a Field on the host, or a span of its terms on the device.
template <class Terms>
KD_HOST_DEVICE Vec3 field_acceleration(const Terms& terms, Vec3 origin, Vec3 offset = {}) {
  Vec3 sum;
  for (std::size_t k = 0; k < terms.size(); ++k) sum += term_acceleration(terms[k], origin, offset);
  return sum;
}

inline double field_potential(const Field& field, Vec3 origin, Vec3 offset = {}) {
  double sum = 0;
  for (const FieldTerm& term : field) sum += term_value(term, origin, offset).potential;
  return sum;
}

/// How fast a field changes the energy of a unit mass, in the galaxy's frame.
struct FieldPower {
  double rate = 0;
  Vec3 carried_pull;  ///< Of the terms that follow the origin, and so do work as it moves.

  KD_HOST_DEVICE double at(Vec3 origin_velocity) const {
    return rate + dot(origin_velocity, carried_pull);
  }
};

struct FieldPull {
  Vec3 acceleration;
  FieldPower power;

  KD_HOST_DEVICE void add(const FieldTerm& term, const FieldValue& value) {
    acceleration += value.acceleration;
    power.rate += value.rate;
    if (term.is_carried()) power.carried_pull += value.acceleration;
  }

  KD_HOST_DEVICE void add(const FieldTerm& term, Vec3 origin, Vec3 offset) {
    if (term.changes) return add(term, term_value(term, origin, offset));
    acceleration += term_acceleration(term, origin, offset);
  }
};

template <class Terms>
KD_HOST_DEVICE FieldPull field_pull(const Terms& terms, Vec3 origin, Vec3 offset = {}) {
  FieldPull sum;
  for (std::size_t k = 0; k < terms.size(); ++k) sum.add(terms[k], origin, offset);
  return sum;
}

/// Of the terms with one role alone.
inline Vec3 acceleration_by(Role role, const Field& field, Vec3 origin, Vec3 offset = {}) {
  Vec3 sum;
  for (const FieldTerm& term : field) {
    if (term.role == role) sum += term_acceleration(term, origin, offset);
  }
  return sum;
}

inline Field terms_in(Field field, Role role) {
  std::erase_if(field, [&](const FieldTerm& term) { return term.role != role; });
  return field;
}

inline Field steady_terms(Field field) {
  std::erase_if(field, [](const FieldTerm& term) { return term.changes; });
  return field;
}

}  // namespace kickdrift
