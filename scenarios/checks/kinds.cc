#include "scenarios/checks/kinds.h"

namespace tabletop::checks {

std::vector<Kind>& Kinds() {
  static std::vector<Kind> kinds = {
      {"paxos-agreement", NewPaxosAgreement},
      {"paxos-memory", NewPaxosMemory},
      {"one-lock-holder", NewOneLockHolder},
      {"replica-durability", NewReplicaDurability},
      {"replicas-agree", NewReplicasAgree},
      {"fencing", NewFencing},
      {"one-server-per-row", NewOneServerPerRow},
      {"referenced-files", NewReferencedFiles},
      {"answers", NewAnswers},
      {"linearizability", NewLinearizability},
      {"recovery", NewRecovery},
      {"durability", NewDurability},
      {"liveness", NewLiveness},
      {"elections", NewElections},
      {"directory", NewDirectory},
      {"metadata-tiling", NewMetadataTiling},
      {"membership", NewMembership},
      {"spread", NewSpread},
      {"garbage", NewGarbage},
  };
  return kinds;
}

}  // namespace tabletop::checks
