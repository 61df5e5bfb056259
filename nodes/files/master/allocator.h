#pragma once

#include <vector>

#include "nodes/files/master/office.h"

namespace tabletop::files {

// Chooses the chains that new chunks are opened on.
class Allocator {
 public:
  explicit Allocator(Office& office) : office_(office) {}

  void NoteEnrolment() { last_enrolment_ = office_.env.Now(); }
  // As long as `replicas` if there are so many chunkservers, and never shorter than kCopies, which sealing needs.
  // RESOURCE_EXHAUSTED, with the cause, if there are too few.
  Task<absl::StatusOr<std::vector<Server>>> ChooseChain(const Advice& advice, Priority priority, size_t replicas);

 private:
  std::vector<Server> ChooseFromSample(size_t length) const;
  Task<> CallRoll(uint32_t pdu);
  std::vector<Server> Candidates(Priority priority) const;
  absl::Status TooFew(size_t candidates) const;

  Office& office_;
  Time last_enrolment_ = Time::min();
};

}  // namespace tabletop::files
