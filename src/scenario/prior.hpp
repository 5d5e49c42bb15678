#pragma once

#include <string>
#include <string_view>

namespace kickdrift {

/// A distribution of one key's values.
class Prior {
 public:
  /// Reads KEY=LAW, where the law is uniform(LOW, HIGH), loguniform(LOW, HIGH) or normal(MEAN,
  /// SIGMA), of numbers or of quantities in one unit. Throws InputError.
  explicit Prior(std::string_view text);

  const std::string& key() const { return key_; }
  const std::string& unit() const { return unit_; }  ///< As written, or empty.
  bool is_logarithmic() const { return law_ == "loguniform"; }

  /// The value below which this share of the draws lie. A normal law ends at three sigma.
  double at(double quantile) const;

  /// That value as `--set` takes it, with six digits.
  std::string text_at(double quantile) const;

 private:
  std::string key_;
  std::string law_;
  std::string unit_;
  double first_ = 0;
  double second_ = 0;
};

}  // namespace kickdrift
