#include <doctest/doctest.h>

#include <cmath>

#include "kickdrift/error.hpp"
#include "stellar/legs.hpp"
#include "stellar/star.hpp"

namespace kickdrift::stellar {
namespace {

Origin giant_in_contact(const Model& model) {
  return {{star_of_type(model, Type::red_giant, 1.5), newborn(model, 0.2)}, {{5, 0}, 1}};
}

TEST_CASE("a loop without end in COSMIC is left, and the next call is as if it had not been") {
  const Model usual({}, nullptr);
  const Origin origin = giant_in_contact(usual);
  const double product = work_out(usual, origin).at(HUGE_VAL, 0).star.mass;
  CHECK(product > 1);

  Settings settings;
  settings.flags.set("lambdaf", {NAN});  // The iteration for the product's mass never converges.
  CHECK_THROWS_WITH_AS(work_out(Model(settings, nullptr), origin),
                       ("COSMIC cannot evolve " + describe(origin)).c_str(), AccuracyError);
  CHECK(work_out(usual, origin).at(HUGE_VAL, 0).star.mass == product);
}

}  // namespace
}  // namespace kickdrift::stellar
