// Records as named arrays. A record of type T takes part through a function `transfer(archive, T&)`
// that calls the archive with the name and the value of each member. Each member has one array,
// such as "start.forest.epoch", with its values in all the records of a list. A member whose array
// is missing keeps its default, so a new one needs no new layout.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "core/restart_state.hpp"
#include "kickdrift/error.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift {

template <bool writes>
class Archive {
 public:
  using Stored = std::conditional_t<writes, RestartState, const RestartState>;

  explicit Archive(Stored& restart) : restart_(restart) {}

  /// Takes any number of names, each followed by its member.
  void operator()(const char* name, auto& value, auto&&... more) {
    Column& record = *column_;
    if (record.visited == record.members.size()) {
      record.members.push_back({record.name.empty() ? name : record.name + "." + name});
    }
    column_ = &record.members[record.visited++];
    visit(value);
    column_ = &record;
    if constexpr (sizeof...(more) > 0) (*this)(more...);
  }

  /// Throws InputError if an array has values that were not read.
  void require_end() const { require_end(root_); }

 private:
  template <class T>
  using Array = std::conditional_t<writes, std::vector<T>, const std::vector<T>>;

  /// A member's place. Names are looked up once, and not for each record.
  struct Column {
    std::string name;
    std::vector<Column> members;
    std::vector<Column> count;  ///< Of a list.
    std::size_t visited = 0;
    std::optional<Array<double>*> reals;
    std::optional<Array<std::uint64_t>*> integers;
    std::size_t used = 0;
  };

  static void require(bool is_sound, const Column& column) {
    if (is_sound) return;
    throw InputError("the restart state is damaged: '" + column.name + "' has the wrong length");
  }

  static void require_end(const Column& column) {
    const auto is_spent = [&](auto array) {
      return !array || !*array || (*array)->size() == column.used;
    };
    require(is_spent(column.reals) && is_spent(column.integers), column);
    for (const Column& member : column.members) require_end(member);
    for (const Column& count : column.count) require_end(count);
  }

  void number(auto& value, auto& array, auto& arrays) {
    if constexpr (writes) {
      if (!array) array = &arrays[column_->name];
      using Number = typename std::remove_reference_t<decltype(**array)>::value_type;
      (*array)->push_back(static_cast<Number>(value));
    } else {
      if (!array) array = arrays.contains(column_->name) ? &arrays.at(column_->name) : nullptr;
      if (*array == nullptr) return;
      require(column_->used < (*array)->size(), *column_);
      value = static_cast<std::remove_reference_t<decltype(value)>>((**array)[column_->used++]);
    }
  }

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      number(value, column_->reals, restart_.reals);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      number(value, column_->integers, restart_.integers);
    } else if constexpr (std::is_same_v<T, Vec3>) {
      for (double* each : {&value.x, &value.y, &value.z}) visit(*each);
    } else if constexpr (requires { value.has_value(); }) {
      std::size_t count = value.has_value() ? 1 : 0;
      visit_count(count);
      if (count > 0) visit(value ? *value : value.emplace());
    } else if constexpr (requires { value.resize(0); }) {
      std::size_t count = value.size();
      visit_count(count);
      value.resize(count);
      for (auto& each : value) visit(each);
    } else {
      column_->visited = 0;
      transfer(*this, value);
    }
  }

  /// The length of a list has an array beside those of its records.
  void visit_count(std::size_t& count) {
    Column& list = *column_;
    if (list.count.empty()) list.count.push_back({list.name + ".count"});
    column_ = &list.count.front();
    visit(count);
    require(count <= most_records, *column_);
    column_ = &list;
  }

  static constexpr std::size_t most_records = std::size_t{1} << 28U;

  Stored& restart_;
  Column root_;
  Column* column_ = &root_;
};

}  // namespace kickdrift
