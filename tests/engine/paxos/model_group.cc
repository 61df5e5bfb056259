#include "tests/engine/paxos/model_group.h"

#include <algorithm>

#include "engine/runtime/codec.h"

namespace tabletop::paxos {
namespace {

constexpr size_t kBagSize = 60;

}  // namespace

ModelGroup::ModelGroup(Seat voters, Seat spares, uint64_t seed)
    : voters_(voters), random_(seed), nodes_(voters + spares) {
  for (Seat seat = 0; seat < size(); ++seat) {
    nodes_[seat].disk = seat < voters ? Image::Founding(seat, voters) : Image::Blank(random_);
    nodes_[seat].clock_rate = random_.Chance(0.5) ? 0.99 : 1.01;
    Restart(seat);
  }
}

void ModelGroup::Run(Duration duration, double trouble) {
  for (const Duration end = now_ + duration; now_ < end && violation_.empty();) {
    now_ += random_.Between(0s, 40ms);
    for (Node& node : nodes_) {
      Turn(node);
      if (random_.Chance(0.5)) Save(node, trouble);
    }
    for (size_t left = bag_.size(); left > 0 && !bag_.empty(); --left) Deliver(random_.Below(bag_.size()), trouble);
    if (random_.Chance(trouble / 10)) Restart(random_.Below(size()));
  }
}

// A message for everywhere becomes one for each seat, which may fare differently.
void ModelGroup::Post(const Message& message) {
  for (Seat seat = 0; seat < size(); ++seat) {
    const bool wanted = message.address ? SeatAt(message.address) == seat : SeatAt(message.sender.address) != seat;
    if (wanted) bag_.emplace_back(seat, message);
  }
}

void ModelGroup::Deliver(size_t index, double trouble) {
  const Seat to = bag_[index].first;
  const bool cut = (partition_ >> SeatAt(bag_[index].second.sender.address) & 1) != (partition_ >> to & 1);
  if (cut && bag_.size() < kBagSize) return;
  Message message = bag_[index].second;
  if (cut || !random_.Chance(trouble)) {
    std::swap(bag_[index], bag_.back());
    bag_.pop_back();
  }
  if (cut || random_.Chance(trouble)) return;
  Node& node = nodes_[to];
  node.core->Receive(ClockOf(node), std::move(message));
  if (random_.Chance(0.7)) Turn(node);
}

void ModelGroup::Save(Node& node, double trouble) {
  if (!node.saving) {
    if (node.core->NeedsSave()) BeginSave(node);
    return;
  }
  if (random_.Chance(trouble)) {
    if (random_.Chance(0.5)) Land(node);
    node.appendable = nullptr;
    return BeginSave(node);
  }
  Land(node);
  node.appendable = std::exchange(node.saving, std::nullopt)->snapshot;
  node.core->FinishSave(ClockOf(node));
  Turn(node);
}

void ModelGroup::BeginSave(Node& node) {
  node.saving = node.core->BeginSave(ClockOf(node), node.appendable != node.core->log().snapshot());
}

void ModelGroup::Land(Node& node) {
  if (node.appendable == node.saving->snapshot) {
    Expect(node.disk.Apply(node.saving->tail), "each save joins on to the last");
  } else {
    node.disk = *node.saving;
  }
}

void ModelGroup::Turn(Node& node) {
  Core& core = *node.core;
  core.Tick(ClockOf(node));
  for (const Message& message : core.outbox()) Post(message);
  core.outbox().clear();
  Apply(node);

  if (size() == voters_ && core.SurelyVoter(ClockOf(node))) node.wiped = false;
  if (!core.office()) return;
  Expect(leaders_.emplace(core.office(), core.id()).first->second == core.id(), "a ballot has one leader");
  const auto serving = [&](const Node& other) { return other.core && other.core->Serving(ClockOf(other)); };
  Expect(std::ranges::count_if(nodes_, serving) <= 1, "one replica serves at a time");
  Expect(!serving(node) || node.applied >= chosen_.size(), "a serving leader has all that is chosen");
}

void ModelGroup::Apply(Node& node) {
  const Log& log = node.core->log();
  if (node.applied < log.base()) {
    node.applied = log.snapshot()->last.slot;
    node.state = log.snapshot()->state;
    Expect(node.applied <= states_.size() && states_[node.applied - 1] == node.state, "a snapshot is what was chosen");
  }
  while (node.applied < log.committed() && violation_.empty()) {
    const Entry& entry = log.At(++node.applied);
    node.state += entry.command.value_or("");
    if (node.applied > chosen_.size()) {
      chosen_.push_back(Encode(entry));
      states_.push_back(node.state);
    }
    Expect(chosen_[node.applied - 1] == Encode(entry), "a slot has one value");
  }
}

void ModelGroup::Propose() {
  for (Node& node : nodes_) {
    if (node.core->Serving(ClockOf(node))) node.core->Propose("command " + std::to_string(++proposals_) + ";");
  }
}

void ModelGroup::Restart(Seat seat) {
  Node& node = nodes_[seat];
  if (node.saving && random_.Chance(0.5)) Land(node);
  node.saving.reset();
  node.appendable = nullptr;
  node.applied = 0;
  node.state.clear();
  node.core.emplace(ClockOf(node), seat, AddressOf(seat), node.disk, settings_, random_.Next());
}

void ModelGroup::RestartAll() {
  for (Seat seat = 0; seat < size(); ++seat) Restart(seat);
}

void ModelGroup::Wipe(Seat seat) {
  Node& node = nodes_[seat];
  if (Converged()) {
    for (Node& other : nodes_) other.wiped = false;
  }
  if (2 * (std::ranges::count(nodes_, true, &Node::wiped) + !node.wiped) >= voters_) return;
  node.wiped = true;
  node.saving.reset();
  node.disk = Image::Blank(random_);
  Restart(seat);
}

void ModelGroup::Compact(Seat seat) {
  Node& node = nodes_[seat];
  Turn(node);
  if (node.applied == 0) return;
  const Log& log = node.core->log();
  node.core->Compact(
      std::make_shared<const Snapshot>(log.PositionAt(node.applied), log.RosterAt(node.applied), node.state));
}

bool ModelGroup::Converged() const {
  const auto current = [&](const Node& node) {
    return node.core->SurelyVoter(ClockOf(node)) && !node.core->log().roster().handover &&
           node.applied == chosen_.size();
  };
  const auto serving = [&](const Node& node) { return node.core->Serving(ClockOf(node)); };
  return std::ranges::count_if(nodes_, current) == voters_ && std::ranges::any_of(nodes_, serving);
}

void ModelGroup::Expect(bool holds, const char* promise) {
  if (!holds && violation_.empty()) violation_ = promise;
}

}  // namespace tabletop::paxos
