#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kickdrift::stellar {

/// One of COSMIC's settings, by its name in lower case.
struct Flag {
  std::string_view name;
  double usual = 0;
  double min = 0;
  double max = 1;
  bool is_whole = true;
  std::size_t count = 1;  ///< Some have a value for each star of a pair, or for each type.
};

constexpr Flag real_flag(std::string_view name, double usual, double min, double max,
                         std::size_t count = 1) {
  return {name, usual, min, max, false, count};
}

inline constexpr auto cosmic_flags = std::to_array<Flag>({
    // Steps and winds.
    real_flag("pts1", 0.001, 1e-4, 0.1),
    real_flag("pts2", 0.01, 1e-4, 0.1),
    real_flag("pts3", 0.02, 1e-4, 0.1),
    real_flag("zsun", 0.02, 0.01, 0.03),
    {"windflag", 3, -1, 7},
    {"eddlimflag", 0},
    real_flag("neta", 0.5, 0, 10),
    real_flag("bwind", 0, 0, 1e5),
    real_flag("hewind", 0.5, 0, 1),
    real_flag("beta", 0.125, -1, 100),
    real_flag("xi", 0.5, 0, 1),
    real_flag("acc2", 1.5, 0, 10),
    {"lbv_flag", 2, 0, 3},
    {"rtmsflag", 0, 0, 2},
    // Common envelopes.
    real_flag("alpha1", 1, 0.01, 100, 2),
    real_flag("lambdaf", -0.5, -100, 1),
    {"ce2stageflag", 0},
    {"ceflag", 0},
    {"cekickflag", 2, 0, 2},
    {"cemergeflag", 1},
    {"cehestarflag", 0, 0, 2},
    {"qcflag", 1, 0, 5},
    real_flag("qcrit_array", 0, 0, 1e4, 16),
    // Kicks.
    {"kickflag", 1, 1, 9},
    real_flag("sigma", 265, 0, 1e4),
    {"bhflag", 1, 0, 4},
    real_flag("bhsigmafrac", 1, 1e-6, 1),
    real_flag("sigmadiv", -3, -1e4, 1e4),
    real_flag("ecsn", 2.25, 0, 5),
    real_flag("ecsn_mlow", 1.6, 0, 5),
    {"aic", 1},
    {"ussn", 0},
    real_flag("polar_kick_angle", 90, 0, 90),
    real_flag("mm_mu_ns", 400, 0, 1e4),
    real_flag("mm_mu_bh", 200, 0, 1e4),
    // Remnants.
    {"remnantflag", 4, 0, 7},
    {"fryer_mass_limit", 0},
    real_flag("mxns", 2.5, 1.5, 5),
    real_flag("fryer_fmix", 1, 0.1, 10),
    real_flag("fryer_mcrit_nsbh", 5.75, 1, 20),
    real_flag("rembar_massloss", -0.1, -0.9, 10),
    {"wd_mass_lim", 1},
    real_flag("pisn", 45, -5, 135),
    real_flag("ppi_co_shift", 0, -30, 30),
    real_flag("ppi_extra_ml", 0, 0, 50),
    {"bhspinflag", 0, 0, 2},
    real_flag("bhspinmag", 0, 0, 1),
    {"ifflag", 0},
    {"wdflag", 1},
    {"bdecayfac", 1},
    real_flag("bconst", 3000, 1e-3, 1e6),
    real_flag("ck", 1000, 0, 1e6),
    // Orbits, transfer and mergers.
    {"grflag", 1},
    real_flag("eddfac", 1, 0, 1e6),
    real_flag("gamma", -2, -3, 100),
    {"don_lim", -1, -2, -1},
    real_flag("acc_lim", -1, -4, 1, 2),
    {"smt_periastron_check", 0},
    real_flag("smt_q", -1, -1, 1e4),
    {"tflag", 1},
    {"st_tide", 1},
    {"st_cr", 1},
    real_flag("fprimc_array", 2.0 / 21, 0, 1e3, 16),
    {"htpmb", 1, -1, 1},
    real_flag("epsnov", 0.001, 0, 1),
    real_flag("rejuv_fac", 1, 0, 1),
    {"rejuvflag", 0},
    {"bhms_coll_flag", 0},
});

/// A value for every flag.
class Flags {
 public:
  Flags();

  double operator[](std::string_view name) const;

  /// One value stands for all of a list.
  void set(std::string_view name, const std::vector<double>& values);

  /// As Fortran reads them.
  std::string namelist() const;

 private:
  std::map<std::string_view, std::vector<double>> values_;
};

}  // namespace kickdrift::stellar
