#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

template <auto NewJudge>
std::unique_ptr<Check> By(Scene& scene) {
  return NewJudging(scene, NewJudge());
}

}  // namespace

std::vector<Kind>& Kinds() {
  using enum faults::Service;
  static std::vector<Kind> kinds = {
      {"paxos-agreement", NewPaxosAgreement},
      {"paxos-memory", NewPaxosMemory},
      {"one-lock-holder", NewOneLockHolder, kLockCell},
      {"lock-exclusion", By<history::NewLockExclusion>, kLockCell},
      {"replica-durability", NewReplicaDurability, kFiles},
      {"replicas-agree", NewReplicasAgree, kFiles},
      {"fencing", NewFencing, kTables},
      {"one-server-per-row", NewOneServerPerRow, kTables},
      {"referenced-files", NewReferencedFiles, kTables},
      {"answers", By<history::NewAnswers>},
      {"linearizability", By<history::NewLinearizability>},
      {"records", By<history::NewRecords>, kFiles},
      {"recovery", NewRecovery},
      {"durability", By<history::NewDurability>},
      {"liveness", NewLiveness},
      {"elections", NewElections},
      {"directory", NewDirectory, kTables},
      {"metadata-tiling", NewMetadataTiling, kTables},
      {"membership", NewMembership},
      {"spread", NewSpread, kFiles},
      {"garbage", NewGarbage, kFiles},
  };
  return kinds;
}

}  // namespace tabletop::checks
