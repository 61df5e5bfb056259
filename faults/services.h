#pragma once

#include <string_view>

namespace tabletop::faults {

// Tables stand on the other two, each of which can also run alone.
enum class Service { kLockCell, kFiles, kTables };

constexpr std::string_view NameOf(Service service) {
  return service == Service::kLockCell ? "the lock cell" : service == Service::kFiles ? "the file service" : "tables";
}

// Those that a cluster runs.
struct Services {
  bool lock_cell = true;
  bool files = true;
  bool tables = true;

  bool Has(Service service) const {
    return service == Service::kLockCell ? lock_cell : service == Service::kFiles ? files : tables;
  }
};

}  // namespace tabletop::faults
