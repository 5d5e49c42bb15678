#include "scenario/automatic.hpp"

#include "core/limits.hpp"

namespace kickdrift {
namespace {

std::string copy_of(const std::string& key) { return "automatic" + key.substr(key.find('.')); }

}  // namespace

void put_automatic(Document& document, const std::string& key, const Value& value) {
  document.put(key, value);
  document.put(copy_of(key), value);
}

bool is_automatic(const Document& document, const std::string& key) {
  const Value* value = document.find(key);
  const Value* copy = document.find(copy_of(key));
  return value != nullptr && copy != nullptr && value->text() == copy->text();
}

void forget_automatic(Document& document) {
  for (const std::string key : {"gravity.precision", "run.dt", "run.split_radius"}) {
    if (is_automatic(document, key)) document.erase(key);
  }
  // The user may have added or removed fields, so the index may no longer be the cloud's.
  for (std::size_t k = 0; document.has("automatic.gas_field") && k < limits::repeated_tables; ++k) {
    const std::string field = "field[" + std::to_string(k) + "]";
    const Value* kind = document.find(field + ".kind");
    if (kind == nullptr || kind->text() != Value{"gas"}.text()) continue;
    document.erase(field);
    break;
  }
  document.erase("automatic");
}

}  // namespace kickdrift
