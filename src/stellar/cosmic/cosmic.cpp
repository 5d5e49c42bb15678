#include "stellar/cosmic/cosmic.hpp"

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <mutex>
#include <stdexcept>
#include <string>

// Fortran takes all by reference. A pair of values is the first of an array of two.
extern "C" {
using Real = const double&;
using Whole = const int&;
void kickdrift_set_flags_(const char* text, int& status, std::size_t length);
void kickdrift_reset_(Real pace, Real haste, Whole seed);
void kickdrift_get_collapse_(Whole star, double& carbon_core, double& fallback, double& sigma);
void kickdrift_set_collapse_(Real helium_core, Real carbon_core, Real sigma);

void zcnsts_(Real z, double* zpars);
double vrotf_(Real mass, Whole st_tide);
void star_(int& kw, double& mass0, double& mass, double& tm, double& tn, double* tscls,
           double* lums, double* gb, double* zpars, Real dtm, Whole id);
void hrdiag_(double& mass0, double& age, double& mass, double& tm, double& tn, double* tscls,
             double* lums, double* gb, double* zpars, double& radius, double& luminosity, int& kw,
             double& core, double& radc, double& menv, double& renv, double& k2, double& bhspin,
             Whole id);
void assign_remnant_(double* zpars, double& core, double& mcbagb, double& mass0, double& mass,
                     int& kw, double& bhspin, Whole id);
void kick_pfahl_(Whole kw, Real m1, Real m1c, Real m1n, double& m2, double& ecc, double& sep,
                 double& jorb, double& vk, Whole sn, Real r2, double& fallback, Real sigmahold,
                 double* kick_info, int& disrupt);
void evolv2_(int* kstar, double* mass, double& tb, double& ecc, Real z, double& tphysf, double& dtp,
             double* mass0, double* rad, double* lumin, double* massc, double* radc, double* menv,
             double* renv, double* ospin, double* b_0, double* bacc, double* tacc, double* epoch,
             double* tms, double* bhspin, double& tphys, double* zpars, double* kick_info,
             int& bpp_rows, int& bcm_rows);
}

namespace kickdrift::stellar::cosmic {
namespace {

using Two = std::array<double, 2>;
using KickInfo = std::array<Two, 19>;

/// The longest lives take 40,000 steps, and an envelope a few hundred turns of the counter.
constexpr int most_turns = 1'000'000;

/// What `evolv2` works on, by COSMIC's names. The hooks below read it while a call is under way.
struct Call {
  Watcher* watcher = nullptr;
  std::array<Star, 2> first;
  std::array<int, 2> kstar{};
  Two mass{}, mass0{}, rad{}, lumin{}, massc{}, radc{}, menv{}, renv{}, ospin{};
  Two b_0{}, bacc{}, tacc{}, epoch{}, tms{}, bhspin{};
  double start = 0;
  double tphys = 0;
  int turns = 0;
  bool has_seen_enough = false;
};

struct Library {
  std::mutex lock;
  std::string flags;
  double metallicity = 0;
  std::array<double, 20> zpars{};
  Call call;
  std::jmp_buf
      way_out;  ///< Only Fortran's frames and the hooks' lie between, with nothing to free.
} library;

std::unique_lock<std::mutex> take_turn(const Setting& setting) {
  std::unique_lock turn(library.lock);
  if (library.flags != setting.flags) {
    library.flags = setting.flags;
    library.metallicity = 0;
    int status = 0;
    kickdrift_set_flags_(setting.flags.data(), status, setting.flags.size());
    if (status != 0) throw std::logic_error("COSMIC cannot read " + library.flags);
  }
  if (library.metallicity != setting.metallicity) {
    library.metallicity = setting.metallicity;
    zcnsts_(library.metallicity, library.zpars.data());
  }
  kickdrift_reset_(setting.pace, setting.haste, static_cast<int>(setting.seed));
  return turn;
}

void count_turn() {
  if (++library.call.turns > most_turns) std::longjmp(library.way_out, 1);
}

Knot knot_of(const Call& call, std::size_t k, double rate) {
  const double time = call.tphys - call.start;
  if (call.kstar[k] == static_cast<int>(Type::none)) return {time};
  return {time,
          {static_cast<Type>(call.kstar[k]), Star::cosmic, call.mass[k], call.mass0[k],
           call.massc[k], call.tphys - call.epoch[k], static_cast<float>(call.ospin[k]),
           static_cast<float>(call.b_0[k]), static_cast<float>(call.bacc[k]),
           static_cast<float>(call.tacc[k])},
          static_cast<float>(call.rad[k]),
          static_cast<float>(rate)};
}

Collapse present_collapse(int star, double spin) {
  Collapse collapse{.spin = spin};
  kickdrift_get_collapse_(star, collapse.carbon_core, collapse.fallback, collapse.sigma);
  return collapse;
}

}  // namespace

extern "C" {

/// COSMIC would add a row to its tables: to `bcm` after each step, and to `bpp` at each change.
void writetab_(int& rows, Real, Real change, Real, Real, Whole, Whole, Real sep, Real, Real ecc,
               Real filling1, Real filling2, Real, Real, Real, Real, Real, Real, Real, Real, Real,
               Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real,
               Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real rate1,
               Real rate2, Whole, Whole, Whole, Whole, Real, const char* table) {
  count_turn();
  Call& call = library.call;
  // A star that was on the verge of collapse does so as the call begins, without a word.
  for (std::size_t k = 0; k < 2 && call.turns == 1; ++k) {
    const Star& first = call.first[k];
    if (is_compact(first.type) || !is_compact(static_cast<Type>(call.kstar[k]))) continue;
    call.watcher->see(k, first.mass, present_collapse(k + 1, call.bhspin[k]), {sep, ecc});
  }
  rows = 1;
  const bool is_step = table[1] == 'c';
  if (!is_step && change != 5 && change != 6 && change != 7) return;
  const Row::Kind kind = is_step       ? Row::step
                         : change == 5 ? Row::contact
                         : change == 6 ? Row::merger
                                       : Row::envelope;
  const Row row{
      kind, {knot_of(call, 0, rate1), knot_of(call, 1, rate2)}, {sep, ecc}, {filling1, filling2}};
  call.has_seen_enough = !call.watcher->see(row);
  if (call.has_seen_enough) std::longjmp(library.way_out, 1);
}

/// COSMIC would kick the orbit at a random phase. Ours has a true one, so this only tells of it.
void __wrap_kick_(Whole, Real mass, Real carbon_core, Real, Real, Real ecc, Real sep, Real,
                  double& speed, Whole star) {
  Call& call = library.call;
  Collapse collapse = present_collapse(star, call.bhspin.at(star - 1));
  collapse.carbon_core = carbon_core;
  speed = 0;
  call.watcher->see(star - 1, mass, collapse, {sep, ecc});
}

void __wrap___sanitizer_cov_trace_pc() { count_turn(); }

}  // extern "C"

bool evolve(const Setting& setting, const std::array<Star, 2>& stars, Elements orbit,
            Watcher& watcher) {
  const auto turn = take_turn(setting);
  // Its least step is a share of its clock, and at 0 it would take the stars for newborn.
  const double start = std::max({1.0, stars[0].age, stars[1].age});
  Call& call = library.call = {.watcher = &watcher, .first = stars, .start = start, .tphys = start};
  for (std::size_t k = 0; k < 2; ++k) {
    const Star& star = stars[k];
    call.kstar[k] = static_cast<int>(star.type);
    call.mass[k] = star.mass;
    call.mass0[k] = star.track_mass;
    call.massc[k] = star.core_mass;
    call.epoch[k] = start - star.age;
    call.ospin[k] = star.rotation;
    call.b_0[k] = star.magnetic_field;
    call.bacc[k] = star.accreted_mass;
    call.tacc[k] = star.accreting_time;
  }
  if (setjmp(library.way_out) != 0) return library.call.has_seen_enough;

  const bool is_pair = stars[1].type != Type::none;
  const double au = orbit.semi_major_axis / 214.95;  // COSMIC's own au, and its year below.
  double days = is_pair ? 365.24 * au * std::sqrt(au / (stars[0].mass + stars[1].mass)) : 0;
  double eccentricity = is_pair ? orbit.eccentricity : 0;
  double end = 1e9;
  double between_rows = 0;  // Every step.
  KickInfo kicks{};
  int rows = 0;
  evolv2_(call.kstar.data(), call.mass.data(), days, eccentricity, library.metallicity, end,
          between_rows, call.mass0.data(), call.rad.data(), call.lumin.data(), call.massc.data(),
          call.radc.data(), call.menv.data(), call.renv.data(), call.ospin.data(), call.b_0.data(),
          call.bacc.data(), call.tacc.data(), call.epoch.data(), call.tms.data(),
          call.bhspin.data(), call.tphys, library.zpars.data(), kicks.front().data(), rows, rows);
  return false;
}

Structure structure_of(const Setting& setting, const Star& star) {
  const auto turn = take_turn(setting);
  Star its = star;
  int kw = static_cast<int>(star.type);
  std::array<double, 20> tscls{};
  std::array<double, 10> lums{};
  std::array<double, 10> gb{};
  std::array<double, 7> rest{};
  auto& [tm, tn, radc, menv, renv, k2, bhspin] = rest;
  star_(kw, its.track_mass, its.mass, tm, tn, tscls.data(), lums.data(), gb.data(),
        library.zpars.data(), 0, 1);
  Structure found{.main_sequence = tm};
  Appearance& now = found.appearance;
  hrdiag_(its.track_mass, its.age, its.mass, tm, tn, tscls.data(), lums.data(), gb.data(),
          library.zpars.data(), now.radius, now.luminosity, kw, its.core_mass, radc, menv, renv, k2,
          bhspin, 1);
  now = {static_cast<Type>(kw), its.mass, its.core_mass, now.radius, now.luminosity};
  return found;
}

double speed_of_rotation(double mass, bool is_startrack) { return vrotf_(mass, is_startrack); }

Remnant remnant_of(const Setting& setting, const Star& star, double helium_core, double carbon_core,
                   double sigma) {
  const auto turn = take_turn(setting);
  kickdrift_set_collapse_(helium_core, carbon_core, sigma);
  int kw = static_cast<int>(star.type);
  double track_mass = star.track_mass;
  double mass = star.mass;
  double spin = 0;
  assign_remnant_(library.zpars.data(), carbon_core, helium_core, track_mass, mass, kw, spin, 1);
  const auto type = static_cast<Type>(kw);
  return {type == Type::none ? Star{} : Star{type, Star::cosmic, mass, mass, mass},
          present_collapse(1, spin)};
}

Vec3 natal_kick(const Setting& setting, double mass, const Aftermath& remnant,
                const Collapse& collapse) {
  const auto turn = take_turn(setting);
  const double usual_sigma = present_collapse(1, 0).sigma;
  kickdrift_set_collapse_(0, 0, collapse.sigma);
  std::array<double, 5> alone{0, 0, -1, 0, 0};
  auto& [companion, eccentricity, separation, momentum, speed] = alone;
  double fallback = collapse.fallback;
  KickInfo kicks{};
  int is_disrupted = 0;
  kick_pfahl_(static_cast<int>(remnant.type), mass, collapse.carbon_core, remnant.mass, companion,
              eccentricity, separation, momentum, speed, 1, 0, fallback, usual_sigma,
              kicks.front().data(), is_disrupted);
  return {kicks[6][0], kicks[7][0], kicks[8][0]};
}

}  // namespace kickdrift::stellar::cosmic
