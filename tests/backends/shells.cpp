// The sums over shells on every back end.
#include "backends/support.hpp"
#include "check/nested_trial.hpp"

namespace kickdrift {

TEST_CASE("each shell holds every pair's share of the force, though the stars move after sorting") {
  for (const auto& each : usable_backends()) {
    for (const Precision precision : precisions) {
      for (const std::size_t n : {1, 33, 531}) {
        INFO(each.name, ", ", name_of(precision), ", N = ", n);
        const Particles stars = uneven_trial_cluster(n);
        CHECK(shell_error(*each.make(stars, {}), stars, precision, 0.05) <
              largest_shell_error(precision));
      }
    }
  }
}

TEST_CASE("each shell holds no more than the stars, when all lie within its reach") {
  Particles stars = uneven_trial_cluster(33);
  for (Vec3& position : stars.position) position = 0.01 * position;
  for (double& mass : stars.mass) mass *= 1e-4;
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    CHECK(shell_error(*each.make(stars, {}), stars, Precision::fp64, 0) <
          largest_shell_error(Precision::fp64));
  }
}

TEST_CASE("a shell may come with the field, and one of infinite radius has nothing else") {
  Particles stars = uneven_trial_cluster(70);
  stars.origin.position = {3, 0, 1};
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (const Shell& shell : {trial_shells[0], trial_shells[1], Shell{}}) {
      check_forces(each.hardware, stars, {{.constant = 0.7, .field = {Plummer{5, 1}}}, shell});
    }
    const auto backend = each.make(stars, {.field = {Plummer{5, 1}}});
    const auto sums = backend->shell_sums(Precision::fp64);
    sums->load(stars.mass, stars.position);
    std::vector<Vec3> forces = stars.velocity;
    sums->sum({}, nullptr, stars.position, forces);
    CHECK(forces == std::vector<Vec3>(stars.size()));
  }
}

TEST_CASE("a shell's sum leaves the back end's own stars and forces alone") {
  const Particles stars = uneven_trial_cluster(70);
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto after_a_step = [&](bool is_interrupted) {
      const auto backend = each.make(stars, {});
      backend->update_forces();
      backend->kick(0.25);
      if (is_interrupted) first_forces(*backend, uneven_trial_cluster(100), trial_shells[1]);
      leapfrog(*backend, 0.01, 1);
      return state_of(*backend, stars);
    };
    CHECK(after_a_step(true) == after_a_step(false));
  }
}

TEST_CASE("the bits of a shell depend on the last load, and on nothing before it") {
  const Particles stars = uneven_trial_cluster(200);
  Particles shuffled = stars;
  std::ranges::reverse(shuffled.mass);
  std::rotate(shuffled.position.begin(), shuffled.position.begin() + 7, shuffled.position.end());
  std::vector<Vec3> moved = stars.position;
  for (std::size_t i = 0; i < stars.size(); ++i) moved[i] += 0.1 * stars.velocity[i];
  for (const auto& each : usable_backends()) {
    const auto backend = each.make(stars, {});
    const auto forces = [](ShellSums& sums, const Shell& shell, const std::vector<Vec3>& at) {
      std::vector<Vec3> found(at.size());
      sums.sum(shell, nullptr, at, found);
      return found;
    };
    for (const Shell& shell : {trial_shells[0], trial_shells[1]}) {
      INFO(each.name, ", from ", shell.inner);
      const auto fresh = backend->shell_sums(Precision::fp32);
      fresh->load(stars.mass, stars.position);
      const std::vector<Vec3> expected = forces(*fresh, shell, moved);

      const auto used = backend->shell_sums(Precision::fp32);
      for (const Particles& others :
           {shuffled, uneven_trial_cluster(33), uneven_trial_cluster(300)}) {
        used->load(others.mass, others.position);
        forces(*used, trial_shells[1], others.position);
        used->load(stars.mass, stars.position);
        std::vector<RowPair> pairs;
        used->find_pairs(shuffled.position, stars.velocity, stars.mass, 0.1, pairs);
        CHECK((forces(*used, shell, moved) == expected));
      }
    }
  }
}

TEST_CASE("the tide of distant points is that of a plain sum, far from zero too") {
  Particles stars = uneven_trial_cluster(333);
  for (Vec3& position : stars.position) position.x += 8000;
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    CHECK(tide_error(*each.make(stars, {.constant = 0.7}), stars) < 1e-5);
  }
}

TEST_CASE("sums in floats leave no net force") {
  const Particles stars = uneven_trial_cluster(300);
  for (const auto& each : usable_backends()) {
    for (const Precision precision : {Precision::mixed, Precision::fp32}) {
      for (const Shell& shell : trial_shells) {
        INFO(each.name, ", ", name_of(precision), ", from ", shell.inner);
        const std::vector<Vec3> forces =
            forces_under(each.hardware, stars, {{.precision = precision}, shell});
        Vec3 net;
        for (std::size_t i = 0; i < stars.size(); ++i) net += stars.mass[i] * forces[i];
        CHECK(norm(net) < 1e-15);
      }
    }
  }
}

TEST_CASE("each shell is shared out whole among a team, and has the field once") {
  const Particles stars = uneven_trial_cluster(600);
  for (const auto& each : usable_backends()) {
    for (const Shell& shell : {trial_shells[0], trial_shells[1]}) {
      INFO(each.name, ", from ", shell.inner);
      const ForceLaw law{{.field = {Harmonic{2}}}, shell};
      const std::vector<Vec3> alone = forces_under(each.hardware, stars, law);
      std::vector<double> total;
      for (Hardware member = each.hardware; const int index : {0, 1, 2}) {
        member.team = std::make_shared<Relay>(Share{index, 3}, total);
        const std::vector<Vec3> so_far = forces_under(member, stars, law);
        const bool is_whole =
            std::ranges::equal(so_far, alone, [](Vec3 a, Vec3 b) { return norm(a - b) < 1e-13; });
        CHECK(is_whole == (index == 2));
      }
    }
  }
}

TEST_CASE("nested steps with dense rungs and binaries follow the CPU's, and repeat") {
  const Particles stars = trial_cluster_with_binaries(100, 0.25);
  const Particles expected = take_trial_steps(*make_backend({}, stars, {}), stars, 2);
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto backend = each.make(stars, {});
    const Particles found = take_trial_steps(*backend, stars, 2);
    for (std::size_t i = 0; i < stars.size(); ++i) {
      CHECK(norm(found.position[i] - expected.position[i]) < 1e-10);
    }
    CHECK(take_trial_steps(*backend, stars, 2) == found);
  }
}

}  // namespace kickdrift
