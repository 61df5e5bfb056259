#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/rpc/service.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/client.h"
#include "nodes/tablet/settings.h"
#include "nodes/tablet/sorted_segment.h"

namespace tabletop::tablet {

// Reads and sorts segments of fenced logs, for tablets that are being recovered here or elsewhere. It is only a cache
// of files that never change: it writes nothing, and whoever cannot reach it can ask another.
class LogSorter {
 public:
  LogSorter(rpc::Endpoint& endpoint, files::Client& files, const Settings& settings);

  // If the segment is not sorted by the deadline, the answer has no records, and says to resume at the same place.
  Task<absl::StatusOr<client::LogSliceRequest::Reply>> Slice(const client::LogSliceRequest& request, Time deadline);

 private:
  struct Job {
    explicit Job(Loop& loop) : done(loop), used(loop.Now()) {}
    Flag done;
    Time used;
    absl::StatusOr<SortedSegment> sorted;
  };

  Task<> Run(client::SegmentName name, std::shared_ptr<Job> job);
  Task<> Expire();
  Task<absl::StatusOr<SortedSegment>> ReadAndSort(client::SegmentName name);
  void Evict(const Job& spared);

  Env& env_;
  files::Client& files_;
  const Settings& settings_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;  // By path.
  Semaphore sorting_{env_, 4};
  Scope expiring_{env_};
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::tablet
