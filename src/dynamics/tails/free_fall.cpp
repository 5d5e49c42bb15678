// Leapfrogs of 1, 2, 3... steps, extrapolated to steps of no length (Gragg 1965; Bulirsch & Stoer
// 1966). All the points see the field at the same times, so its terms are made once for each.
#include "dynamics/tails/free_fall.hpp"

#include <array>

#include "core/parallel.hpp"

namespace kickdrift::tails {
namespace {

/// The fewest leapfrogs that are trusted to have seen all of the field, and the most that pay.
constexpr int fewest_leapfrogs = 3;
constexpr int most_leapfrogs = 6;

/// By then a point has hit the centre of a field, and the guard will tell of its error.
constexpr int most_bisections = 30;

/// What a stretch adds to a point, beyond a straight line. So the extrapolation loses few digits.
struct Gain {
  Vec3 position;
  Vec3 velocity;
  double work = 0;

  Gain plus(double factor, const Gain& other) const {
    return {position + factor * other.position, velocity + factor * other.velocity,
            work + factor * other.work};
  }
};

struct Attempt {
  Faller* faller;
  FieldPull first;
  Gain gain;                             ///< Of the present leapfrog.
  std::array<Gain, most_leapfrogs> row;  ///< Of Neville's table.
  bool is_done = false;
};

class Fall {
 public:
  Fall(const std::function<Scene(double)>& scene_at, double tolerated)
      : scene_at_(scene_at), tolerated_(tolerated) {}

  void take(const std::vector<Faller*>& fallers, double from, double to, int bisections) {
    std::vector<Faller*> failed;
    {
      std::vector<Attempt> attempts(fallers.size());
      std::vector<Attempt*> open(fallers.size());
      const Scene start = scene_at_(from);
      for_each_index(fallers.size(), grain, [&](std::size_t k) {
        attempts[k] = {fallers[k], pull_at(start, fallers[k]->point.position)};
        open[k] = &attempts[k];
      });
      for (int steps = 1; steps <= most_leapfrogs && !open.empty(); ++steps) {
        const bool is_last_chance = steps == most_leapfrogs && bisections == most_bisections;
        leapfrog(open, from, to, steps, is_last_chance);
        std::erase_if(open, [](const Attempt* attempt) { return attempt->is_done; });
      }
      for (const Attempt* attempt : open) failed.push_back(attempt->faller);
    }
    if (failed.empty()) return;
    take(failed, from, (from + to) / 2, bisections + 1);
    take(failed, (from + to) / 2, to, bisections + 1);
  }

  double pulls = 0;

 private:
  static constexpr std::size_t grain = 256;

  /// The rate of its power holds that of the carried terms.
  static FieldPull pull_at(const Scene& scene, Vec3 position) {
    FieldPull pull =
        field_pull(scene.field, scene.origin.position, position - scene.origin.position);
    pull.power = {pull.power.at(scene.origin.velocity)};
    return pull;
  }

  void leapfrog(const std::vector<Attempt*>& open, double from, double to, int steps,
                bool is_last_chance) {
    const double h = (to - from) / steps;
    for (int step = 1; step <= steps; ++step) {
      const Scene scene = scene_at_(step == steps ? to : from + step * h);
      for_each_index(open.size(), grain, [&](std::size_t k) {
        Attempt& attempt = *open[k];
        Gain& gain = attempt.gain;
        const auto kick = [&](double dt, const FieldPull& pull) {
          gain.velocity += dt * pull.acceleration;
          gain.work += dt * pull.power.rate;
        };
        if (step == 1) {
          gain = {};
          kick(h / 2, attempt.first);
        }
        gain.position += h * gain.velocity;
        const auto& [position, velocity] = attempt.faller->point;
        kick(step == steps ? h / 2 : h,
             pull_at(scene, position + (step * h * velocity + gain.position)));
        if (step == steps) extrapolate(attempt, steps, to - from, is_last_chance);
      });
    }
    pulls += static_cast<double>(steps * open.size());
  }

  void extrapolate(Attempt& attempt, int steps, double duration, bool is_last_chance) const {
    Gain best = attempt.gain;
    Gain change;
    for (int k = 1; k < steps; ++k) {
      const double coarser = steps - k;
      change = Gain{}.plus(coarser * coarser / (steps * steps - coarser * coarser),
                           best.plus(-1, attempt.row[k - 1]));
      attempt.row[k - 1] = best;
      best = best.plus(1, change);
    }
    attempt.row[steps - 1] = best;
    if (steps < fewest_leapfrogs) return;

    auto& [position, velocity] = attempt.faller->point;
    const double speed = norm(velocity + best.velocity);
    const double pull = norm(attempt.first.acceleration);
    const double error =
        speed * norm(change.velocity) + pull * norm(change.position) + std::abs(change.work);
    const double rounding = 1e-14 * (speed * speed + pull * norm(position));
    if (error > std::max(tolerated_, rounding) && !is_last_chance) return;
    position += duration * velocity + best.position;
    velocity += best.velocity;
    attempt.faller->work += best.work;
    attempt.is_done = true;
  }

  const std::function<Scene(double)>& scene_at_;
  double tolerated_;
};

}  // namespace

double let_fall(std::span<Faller> fallers, const std::function<Scene(double)>& scene_at,
                double from, double to, double tolerated) {
  std::vector<Faller*> all(fallers.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = &fallers[k];
  Fall fall(scene_at, tolerated);
  fall.take(all, from, to, 0);
  return fall.pulls;
}

}  // namespace kickdrift::tails
