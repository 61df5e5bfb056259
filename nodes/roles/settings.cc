#include "nodes/roles/settings.h"

namespace tabletop::roles {
namespace {

void ForEachService(Settings& all, const auto& visit) {
  [&](auto&... service) { (visit(service), ...); }(all.paxos, all.lock, all.files, all.storage, all.tablet, all.master,
                                                   all.client);
}

}  // namespace

std::vector<Setting> Settings::List() {
  std::vector<Setting> all;
  ForEachService(*this, [&](auto& service) {
    for (Setting& setting : service.List()) all.push_back(std::move(setting));
  });
  return all;
}

void Settings::Randomize(Random& random) {
  ForEachService(*this, [&](auto& service) { service.Randomize(random); });
}

}  // namespace tabletop::roles
