#include "scenario/field_keys.hpp"

#include <array>

#include "scenario/field_motion.hpp"
#include "scenario/sky.hpp"

namespace kickdrift {
namespace {

/// A mass that a term holds multiplied by G.
struct Gm {
  Amount mass;
};

double size_of(double number, const UnitSystem& /*units*/) { return number; }
double size_of(const Amount& amount, const UnitSystem& units) { return amount.in(units); }
double size_of(const Gm& gm, const UnitSystem& units) {
  return units.run.gravitational_constant() * gm.mass.in(units);
}

/// The field of one `Term` with these members.
template <class Term, class... Members>
StatedTerms one(const Members&... members) {
  return [=](const UnitSystem& units) {
    return std::vector<TermLaw>{{Term{size_of(members, units)...}}};
  };
}

Gm gm(const Section& term) { return {term.positive("mass", measures::mass)}; }

template <class Sphere>
StatedTerms sphere(Section& term, FieldSources& /*sources*/) {
  const Gm mass = gm(term);
  return one<Sphere>(mass, term.positive("scale_radius", measures::length));
}

StatedTerms harmonic(Section& term, FieldSources& /*sources*/) {
  return one<Harmonic>(term.positive("omega", measures::frequency));
}

StatedTerms logarithmic(Section& term, FieldSources& /*sources*/) {
  term.fallback("core_radius", {0.0}).fallback("flattening", {1.0});
  const Amount speed = term.positive("circular_velocity", measures::velocity);
  const Amount core = term.not_negative("core_radius", measures::length);
  return one<Logarithmic>(speed, core, term.number_between("flattening", 0.1, 10));
}

StatedTerms miyamoto_nagai(Section& term, FieldSources& /*sources*/) {
  const Gm mass = gm(term);
  const Amount radius = term.not_negative("scale_radius", measures::length);
  return one<MiyamotoNagai>(mass, radius, term.positive("scale_height", measures::length));
}

StatedTerms point_mass(Section& term, FieldSources& /*sources*/) {
  return one<Plummer>(gm(term), 0.0);
}

/// MWPotential2014 (Bovy 2015), with 220 km/s at 8 kpc. G M is in pc (km/s)^2.
StatedTerms milky_way_2014(Section& /*term*/, FieldSources& /*sources*/) {
  return [](const UnitSystem&) {
    return std::vector<TermLaw>{{CutoffBulge{1.9360000080514e7, 1900}},
                                {MiyamotoNagai{2.932963341900681e8, 3000, 280}},
                                {Nfw{1.878783662582041e9, 16000}}};
  };
}

/// gala's MilkyWayPotential2022. Its three discs add up to an exponential one.
StatedTerms milky_way_2022(Section& /*term*/, FieldSources& /*sources*/) {
  return [](const UnitSystem&) {
    constexpr double g = constants::gravity;
    constexpr double height = 206.63742603550295;
    return std::vector<TermLaw>{
        {MiyamotoNagai{g * 7.8723069987e9, 1525.9431976529216, height}},
        {MiyamotoNagai{g * -2.756252219443315e11, 6782.764436261113, height}},
        {MiyamotoNagai{g * 3.206184188979487e11, 5894.799616164217, height}},
        {Hernquist{g * 5e9, 1000}},
        {Hernquist{g * 1.8142e9, 68.8867}},
        {Nfw{g * 5.5427e11, 15626}}};
  };
}

/// McMillan's distance and circular velocity, with the peculiar motion of the usual Sun.
constexpr PhasePoint sun_of_mcmillan17{{-8210, 0, 20.8}, {11.1, 245.34, 7.25}};
/// That of astropy's Galactocentric frame, which gala takes: 8122 pc from the centre.
constexpr PhasePoint sun_of_mw2022{{-8121.973366, 0, 20.8}, {12.9, 245.6, 7.78}};

/// What else a kind's table may say.
enum class Nature {
  matter,   ///< It can move, and have a history.
  pattern,  ///< It can have a history.
  carried,  ///< It follows the cluster, and has its own laws.
  clouds,   ///< They are made last, in the galaxy of the others.
};

struct FieldRow {
  std::string_view name;
  StatedTerms (*read)(Section&, FieldSources&);
  Nature nature = Nature::matter;
  const PhasePoint* sun = nullptr;  ///< Of a model of the Milky Way.
};

constexpr std::array field_kinds{
    FieldRow{"harmonic", harmonic},
    FieldRow{"point_mass", point_mass},
    FieldRow{"plummer", sphere<Plummer>},
    FieldRow{"hernquist", sphere<Hernquist>},
    FieldRow{"nfw", sphere<Nfw>},
    FieldRow{"miyamoto_nagai", miyamoto_nagai},
    FieldRow{"logarithmic", logarithmic},
    FieldRow{"mw2014", milky_way_2014, Nature::matter, &usual_sun},
    FieldRow{"mw2022", milky_way_2022, Nature::matter, &sun_of_mw2022},
    FieldRow{"mcmillan17", read_mcmillan17, Nature::matter, &sun_of_mcmillan17},
    FieldRow{"table", read_potential_table},
    FieldRow{"bar", read_bar, Nature::pattern},
    FieldRow{"spiral_arms", read_spiral_arms, Nature::pattern},
    FieldRow{"clouds", nullptr, Nature::clouds},
    FieldRow{"gas", read_gas, Nature::carried},
    FieldRow{"tidal_tensor", read_tidal_tensor, Nature::carried},
};

bool moves(const Section& term) { return term.has("position") || term.has("trajectory"); }

}  // namespace

struct StatedField::Part {
  StatedTerms terms;
  std::optional<StatedStrength> strength;
  StatedMotion motion;
  std::function<fields::CloudPopulation(const UnitSystem&)> clouds;
  std::string subject;  ///< Of its kind, for a refusal.
};

StatedField::StatedField(Document& document, RunUnits units) {
  FieldSources sources;
  for (Section& term : Section(document, "field", units).repeats()) {
    const FieldRow& row = term.row("kind", field_kinds);
    if ((row.sun != nullptr || row.nature == Nature::clouds) && !units.physical) {
      term.refuse("kind", "the Milky Way needs a run in physical units, and this one has none");
    }
    if (row.sun != nullptr && !sun_ && !moves(term)) sun_ = *row.sun;
    has_table_ |= row.name == "table" && !moves(term);
    const auto part = std::make_shared<Part>();
    parts_.push_back(part);
    part->subject = term.subject("kind");
    if (row.nature == Nature::clouds) {
      part->clouds = read_clouds(term, document.find("cluster.seed"));
      continue;
    }
    part->terms = row.read(term, sources);
    if (row.nature != Nature::carried) part->strength.emplace(term);
    if (row.nature == Nature::matter) part->motion = {term, sources};
  }
  files_ = std::move(sources.files);
  arrays_ = std::move(sources.arrays);
}

void StatedField::add_to(Gravity& gravity, const UnitSystem& units, double start) const {
  gravity.arrays = arrays_;
  std::vector<TermLaw>& history = gravity.history.laws;
  std::vector<fields::FreeBody> bodies;
  for (const auto& part : parts_) {
    if (!part->terms) continue;
    std::vector<TermLaw> laws = part->terms(units);
    if (std::optional<fields::FreeBody> body = part->motion.apply(laws, units)) {
      body->first_law = history.size();
      body->end_law = history.size() + laws.size();
      bodies.push_back(*body);
    }
    for (TermLaw& law : laws) {
      if (part->strength) part->strength->apply(law, units);
      if (law.term.changes || law.term.role != Role::galaxy) {
        history.push_back(law);
      } else {
        gravity.field.push_back(law.term);
      }
    }
  }
  fields::set_orbits(bodies, gravity);

  const Field galaxy = terms_in(gravity.field_at({}), Role::galaxy);
  for (const auto& part : parts_) {
    const auto is_of_galaxy = [](const TermLaw& law) { return law.term.role == Role::galaxy; };
    if (part->motion.has_reflex() && galaxy.empty() &&
        std::ranges::none_of(history, is_of_galaxy)) {
      throw InputError(
          part->subject +
          ", but it has reflex = true, and no other [[field]] is a galaxy that could recoil");
    }
    if (!part->clouds) continue;
    const fields::CloudPopulation clouds = part->clouds(units);
    try {
      fields::add_clouds(clouds, galaxy, gravity);
    } catch (const InputError& error) {
      throw InputError(part->subject + ", but " + error.what());
    }
  }
  gravity.history.start = start;
  gravity.field = gravity.field_at({});
}

void require_one_milky_way(Document& document) {
  std::optional<std::string_view> first;
  for (const Section& term : Section(document, "field").repeats()) {
    const FieldRow& row = term.row("kind", field_kinds);
    const bool is_changing = term.has("mass_fractions") || term.has("growth_time");
    if (row.sun == nullptr || moves(term) || is_changing) continue;
    if (first) {
      term.refuse("kind", std::string(*first) +
                              " is a whole Milky Way already, and fields add up; keep one");
    }
    first = row.name;
  }
}

bool is_galaxy(const Section& term) {
  const Nature nature = term.row("kind", field_kinds).nature;
  const bool is_tensor = term.text("kind") == "tidal_tensor";
  return is_tensor || (nature == Nature::matter && !moves(term));
}

Vec3 StatedField::sun_position() const { return sun_.value_or(usual_sun).position; }

Vec3 StatedField::sun_velocity(Vec3 position) const {
  constexpr Vec3 peculiar{11.1, 12.24, 7.25};
  constexpr int azimuths = 64;
  if (sun_ || !has_table_) return sun_.value_or(usual_sun).velocity;
  Gravity gravity{.constant = constants::gravity};
  add_to(gravity, {{.physical = true}}, 0);
  const double radius = std::hypot(position.x, position.y);
  double square = 0;
  for (int k = 0; k < azimuths; ++k) {
    const double phi = 2 * std::numbers::pi * k / azimuths;
    const Vec3 place{radius * std::cos(phi), radius * std::sin(phi), 0};
    square -= dot(acceleration_by(Role::galaxy, gravity.field, place), place) / azimuths;
  }
  if (!(square > 0)) return usual_sun.velocity;
  return {peculiar.x, std::round(100 * (std::sqrt(square) + peculiar.y)) / 100, peculiar.z};
}

}  // namespace kickdrift
