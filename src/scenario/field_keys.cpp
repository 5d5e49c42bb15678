#include "scenario/field_keys.hpp"

#include <array>

namespace kickdrift {
namespace {

double gm(const Section& term) {
  return term.units().run.gravitational_constant() * term.positive("mass", measures::mass);
}

double scale_radius(const Section& term) { return term.positive("scale_radius", measures::length); }

Field logarithmic(Section& term) {
  term.fallback("core_radius", {0.0}).fallback("flattening", {1.0});
  return {Logarithmic{term.positive("circular_velocity", measures::velocity),
                      term.not_negative("core_radius", measures::length),
                      term.number_between("flattening", 0.1, 10)}};
}

Field miyamoto_nagai(Section& term) {
  return {MiyamotoNagai{gm(term), term.not_negative("scale_radius", measures::length),
                        term.positive("scale_height", measures::length)}};
}

/// MWPotential2014 (Bovy 2015), with 220 km/s at 8 kpc. G M is in pc (km/s)^2.
Field milky_way_2014(Section& term) {
  if (!term.units().run.physical) {
    term.refuse("kind", "the Milky Way needs a run in physical units, and this one has none");
  }
  return {CutoffBulge{1.9360000080514e7, 1900}, MiyamotoNagai{2.932963341900681e8, 3000, 280},
          Nfw{1.878783662582041e9, 16000}};
}

struct FieldRow {
  std::string_view name;
  Field (*read)(Section&);
};

constexpr std::array fields{
    FieldRow{
        "harmonic",
        [](Section& term) { return Field{Harmonic{term.positive("omega", measures::frequency)}}; }},
    FieldRow{"point_mass",
             [](Section& term) {
               return Field{Plummer{gm(term), 0}};
             }},
    FieldRow{"plummer",
             [](Section& term) {
               return Field{Plummer{gm(term), scale_radius(term)}};
             }},
    FieldRow{"hernquist",
             [](Section& term) {
               return Field{Hernquist{gm(term), scale_radius(term)}};
             }},
    FieldRow{"nfw",
             [](Section& term) {
               return Field{Nfw{gm(term), scale_radius(term)}};
             }},
    FieldRow{"miyamoto_nagai", miyamoto_nagai},
    FieldRow{"logarithmic", logarithmic},
    FieldRow{"mw2014", milky_way_2014},
};

}  // namespace

Field read_field(Document& document, const UnitSystem& units) {
  Field sum;
  for (Section& term : Section(document, "field", units).repeats()) {
    const Field terms = term.row("kind", fields).read(term);
    sum.insert(sum.end(), terms.begin(), terms.end());
  }
  return sum;
}

}  // namespace kickdrift
