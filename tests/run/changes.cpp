// Stars that leave or change, and the energy that is booked for them.
#include "run/support.hpp"
#include "support/nested_run.hpp"

namespace kickdrift::run_test {
namespace {

/// At the end of the second interval it halves a mass, kicks a star, and removes two.
struct Meddler final : Process {
  explicit Meddler(Particles& seen) : before(seen) {}

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    if (now.state.intervals != 2) return {};
    before = now.state.stars;
    return {.edits = {{4, before.mass[4] / 2, {}}, {9, before.mass[9], {0.3, 0, -0.1}}},
            .removed = {17, 2},
            .account = &EnergyBudget::removals};
  }

  Particles& before;
};

}  // namespace

TEST_CASE("masses and N can change, and the books hold the energy that a plain sum gives") {
  const Particles stars =
      setup_of({"cluster={model='plummer',n=40,binaries={fraction=0.5}}", "run.end=1"}).stars;
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedRun run(backend, stars, {.gravity = {.field = {Harmonic{0.2}}}});
    Particles before;
    Processes processes;
    processes.push_back(std::make_unique<Meddler>(before));
    Driver driver({*run.method, run.gravity, run.stepping(), run.timeline, std::move(processes)},
                  stars);
    const Sample last = driver.advance(run.timeline.snapshot_at(1), 100'000).value();

    Particles after = before;
    after.mass[4] /= 2;
    after.velocity[9] += Vec3{0.3, 0, -0.1};
    after.mass[2] = after.mass[17] = 0;
    const double change = exact_energy(after, run.gravity) - exact_energy(before, run.gravity);
    // The books know the tide on a binary only as it was when its stars were joined.
    CHECK(std::abs(last.exchanged.total() - change) < 1e-6 * run.scales.energy_scale);
    CHECK(last.removed_mass == doctest::Approx(stars.mass[2] + stars.mass[17]));
    CHECK(std::abs(exact_energy(last.stars, run.gravity) - change -
                   exact_energy(stars, run.gravity)) < 5e-6 * run.scales.energy_scale);

    std::vector<std::uint64_t> ids = stars.ids;
    std::erase_if(ids, [](std::uint64_t id) { return id == 2 || id == 17; });
    CHECK(last.stars.ids == ids);
  }
}

}  // namespace kickdrift::run_test
