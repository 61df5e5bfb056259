// The checks that ship, each in a file of its own.
#pragma once

#include <memory>

#include "scenarios/checks/check.h"
#include "scenarios/history/judge.h"

namespace tabletop::checks {

std::unique_ptr<Check> NewPaxosAgreement(Scene& scene);
std::unique_ptr<Check> NewPaxosMemory(Scene& scene);
std::unique_ptr<Check> NewOneLockHolder(Scene& scene);
std::unique_ptr<Check> NewReplicaDurability(Scene& scene);
std::unique_ptr<Check> NewReplicasAgree(Scene& scene);
std::unique_ptr<Check> NewFencing(Scene& scene);
std::unique_ptr<Check> NewOneServerPerRow(Scene& scene);
std::unique_ptr<Check> NewReferencedFiles(Scene& scene);
std::unique_ptr<Check> NewRecovery(Scene& scene);
std::unique_ptr<Check> NewLiveness(Scene& scene);
std::unique_ptr<Check> NewElections(Scene& scene);
std::unique_ptr<Check> NewDirectory(Scene& scene);
std::unique_ptr<Check> NewMetadataTiling(Scene& scene);
std::unique_ptr<Check> NewMembership(Scene& scene);
std::unique_ptr<Check> NewSpread(Scene& scene);
std::unique_ptr<Check> NewGarbage(Scene& scene);

// Those that need only the history are in scenarios/history.
std::unique_ptr<Check> NewJudging(Scene& scene, std::unique_ptr<history::Judge> judge);

}  // namespace tabletop::checks
