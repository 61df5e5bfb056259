#pragma once

#include <map>
#include <memory>
#include <optional>

#include "nodes/lock/client/session.h"
#include "scenarios/workloads/file_workload.h"

namespace tabletop::workloads {

// A client's session with the lock cell, and the handles that it has open.
class Standing {
 public:
  explicit Standing(lock::Client& client) : client_(client) {}

  // Opens a session, unless it has one that has not ended. Gives whether it did.
  Task<bool> Renew();
  // Ends the session, by closing it or by leaving it to expire.
  Task<> Quit(bool politely);

  lock::Client& client() const { return client_; }
  lock::Session& session() const { return *session_; }
  // The handle that it keeps on `path`, which is opened with `options` if there is none.
  Task<absl::StatusOr<lock::Handle*>> Open(std::string path, lock::OpenOptions options = {});
  void Drop(const std::string& path) { handles_.erase(path); }

 private:
  lock::Client& client_;
  std::unique_ptr<lock::Session> session_;
  std::map<std::string, std::unique_ptr<lock::Handle>> handles_;
};

// Each row is a file of the lock cell. One that is absent or empty is null.
class CellWorkload : public FileWorkload {
 public:
  CellWorkload() { options.rows = 100; }

 protected:
  struct Seen {
    history::Value value;
    uint64_t generation = 0;
  };
  // What a client keeps from step to step.
  struct Desk {
    explicit Desk(Connection& connection);

    Standing own;
    std::unique_ptr<lock::Client> guest_client;
    Standing guest;  // Under another principal. It has no session until it is renewed.
    std::vector<std::unique_ptr<lock::Session>> idle;
  };

  std::vector<Setting> List() override;
  absl::Status Validate() const override;
  void Randomize(Random& random, Duration duration, int64_t operations) override;

  // One step, by a client whose session has not ended.
  virtual Task<> Act(Actor& actor, Desk& desk) const = 0;
  // Comes before the first step of each session.
  virtual Task<> Arrive(Actor& /*actor*/, Desk& /*desk*/) const { co_return; }

  // Records `fetch` as a read of the row. Nothing if it failed.
  static Task<std::optional<Seen>> Observe(Actor& actor, int64_t row, Task<absl::StatusOr<lock::Node>> fetch);

 private:
  Service service() const final { return Service::kLockCell; }
  Task<absl::Status> SetUp(Actor& actor) const override;
  Task<> Preload(Actor& actor, int64_t row) const final;
  Task<> Read(Actor& actor, int64_t row) const final;
  Task<> Step(Actor& actor) const final;

  double quits_ = 0;           // The share of steps before which a client gives up its session.
  int64_t idle_sessions_ = 0;  // That each client keeps besides.
};

}  // namespace tabletop::workloads
