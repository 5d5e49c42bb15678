#include "scenario/prior.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "kickdrift/error.hpp"
#include "scenario/key_path.hpp"
#include "scenario/quantity.hpp"
#include "scenario/text.hpp"

namespace kickdrift {

Prior::Prior(std::string_view text) {
  const auto refuse = [&](std::string_view rule) {
    throw InputError(fmt::format("--prior {}: {}", text::excerpt(text), rule));
  };
  const std::size_t equals = text.find('=');
  const std::size_t open = text.find('(', equals);
  const std::size_t comma = text.find(',', open);
  const std::size_t close = text.find(')', comma);
  if (close != std::string_view::npos && text::folded(text.substr(close)) == ")") {
    key_ = text::folded(text.substr(0, equals));
    law_ = text::folded(text.substr(equals + 1, open - equals - 1));
    std::erase_if(law_, [](char c) { return c == '-' || c == '_'; });
  }
  if (law_ != "uniform" && law_ != "loguniform" && law_ != "normal") {
    refuse("expected KEY=uniform(LOW, HIGH), loguniform(LOW, HIGH) or normal(MEAN, SIGMA)");
  }
  known_key({key_}, "--prior");

  const std::string last = boost::trim_copy(std::string(text.substr(comma + 1, close - comma - 1)));
  Quantity first;
  Quantity second;
  try {
    first = parse_quantity(text.substr(open + 1, comma - open - 1));
    second = parse_quantity(last);
  } catch (const InputError& error) {
    refuse(fmt::format("a value {}", error.what()));
  }
  if (first.unit != second.unit && (first.number != 0 || !first.unit.empty())) {
    refuse("both values must have the same unit");
  }
  unit_ = last.substr(last.size() - std::min(second.unit.size(), last.size()));
  first_ = first.number;
  second_ = second.number;
  if (!std::isfinite(second_ - first_)) refuse("its values must be finite");
  if (law_ == "normal" && second_ <= 0) refuse("sigma must be positive");
  if (law_ != "normal" && second_ <= first_) refuse("the second value must be above the first");
  if (is_logarithmic() && first_ <= 0) refuse("the values must be positive");
}

double Prior::at(double quantile) const {
  if (is_logarithmic()) return first_ * std::pow(second_ / first_, quantile);
  if (law_ == "uniform") return std::lerp(first_, second_, quantile);
  const double within = std::erf(3 / std::numbers::sqrt2);
  return first_ + second_ * std::numbers::sqrt2 * boost::math::erf_inv((2 * quantile - 1) * within);
}

std::string Prior::text_at(double quantile) const {
  const bool counts = key_.ends_with(".n") || key_.ends_with(".seed") || key_.ends_with(".arms");
  if (counts) return fmt::format("{:.0f}", at(quantile));
  return fmt::format("{:.6g}{}{}", at(quantile), unit_.empty() ? "" : " ", unit_);
}

}  // namespace kickdrift
