// How an Estate changes. estate_inspection.cc has how it is compared with its model.
#include "scenarios/workloads/estate.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenarios/workloads/file_workload.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Far above the ids of tablet servers, which are those of their sessions.
constexpr uint64_t kOwnWriters = uint64_t{1} << 62;
constexpr int kSerialBits = 32;

absl::Status Agree(std::string_view call, const absl::StatusOr<size_t>& real, const absl::StatusOr<size_t>& modelled) {
  RETURN_IF_ERROR(Expect(Service::kFiles, call, real.status(), modelled.status().code()));
  if (!real.ok() || *real == *modelled) return absl::OkStatus();
  return absl::InternalError(fmt::format("{} should give {}, and gave {}", call, *modelled, *real));
}

}  // namespace

files::WriterId WriterOf(std::string_view label) {
  const size_t dash = label.find('-');
  uint64_t client = 0;
  uint64_t serial = 0;
  TT_CHECK(absl::SimpleAtoi(std::string(label.substr(1, dash - 1)), &client) &&
           absl::SimpleAtoi(std::string(label.substr(dash + 1)), &serial));
  return {kOwnWriters | client << kSerialBits | serial};
}

std::string LabelOf(files::WriterId writer) {
  return fmt::format("c{}-{}", (writer.value ^ kOwnWriters) >> kSerialBits, static_cast<uint32_t>(writer.value));
}

Estate::Estate(std::string root, int64_t least_replicas, int64_t most_replicas)
    : root_(std::move(root)), least_replicas_(least_replicas), most_replicas_(most_replicas) {}

// One name starts with another, which a call on a tree must not be misled by.
std::string Estate::PickFolder(Random& random) const { return root_ + random.Pick(std::array{"/a", "/ab", "/b"}); }

std::string Estate::PickFile(Random& random) const {
  const std::string folder = PickFolder(random);
  return folder + random.Pick(std::array{"/x", "/xy"});
}

Task<absl::Status> Estate::Change(Actor& actor) {
  Random& random = actor.random();
  Era era{model_.files()};
  const double dice = random.Fraction();
  const std::string path = dice < 0.5 || random.Chance(0.5) ? PickFile(random) : PickFolder(random);
  if (dice < 0.5) {
    const auto file = model_.files().find(path);
    const bool open = file != model_.files().end() && !file->second.sealed;
    CO_RETURN_IF_ERROR(co_await (!open         ? Create(actor, path)
                                 : dice < 0.35 ? Grow(actor, path, file->second)
                                               : Finish(actor, path, file->second)));
  } else {
    CO_RETURN_IF_ERROR(co_await (dice < 0.75  ? Rearrange(actor)
                                 : dice < 0.9 ? Discard(actor, path)
                                              : SortTrash(actor, path)));
  }
  era.ended = actor.env().Now();
  past_.push_back(std::move(era));
  co_return absl::OkStatus();
}

Task<absl::Status> Estate::Create(Actor& actor, std::string path) {
  files::Client& client = actor.connection().files();
  ModelFile file{.replicas = static_cast<size_t>(actor.random().Between(least_replicas_, most_replicas_))};
  absl::Status status;
  if (actor.random().Chance(0.3)) {
    file.kind = files::FileKind::kRecords;
    status = co_await client.CreateRecords(path, file.replicas);
  } else {
    file.writer = WriterOf(actor.NewLabel());
    status =
        co_await Keep(writers_[file.writer], client.Create(path, file.writer, files::Priority::kNormal, file.replicas));
  }
  const auto [made, is_new] = model_.files().emplace(path, file);
  CO_RETURN_IF_ERROR(Expect(Service::kFiles, "creating " + path, status,
                            is_new ? absl::StatusCode::kOk : absl::StatusCode::kAlreadyExists));
  if (is_new && actor.random().Chance(0.8)) co_return co_await Grow(actor, path, made->second);
  co_return absl::OkStatus();
}

Task<absl::Status> Estate::Grow(Actor& actor, std::string path, ModelFile& file) {
  const std::string piece = Fill(file.labels.emplace_back(actor.NewLabel()), PieceSize(actor));
  if (file.kind == files::FileKind::kBytes) co_return co_await writers_.at(file.writer)->Append(piece);
  CO_ASSIGN_OR_RETURN(const auto appender, co_await actor.connection().files().AppendTo(path));
  co_return co_await appender->Append(piece);
}

Task<absl::Status> Estate::Finish(Actor& actor, std::string path, ModelFile& file) {
  file.sealed = true;
  if (file.kind == files::FileKind::kBytes && actor.random().Chance(0.7)) {
    co_return co_await writers_.at(file.writer)->Close();
  }
  co_return co_await StatusOf(actor.connection().files().Seal(path));
}

Task<absl::Status> Estate::Rearrange(Actor& actor) {
  files::Client& client = actor.connection().files();
  Random& random = actor.random();
  const auto pick = random.Chance(0.5) ? &Estate::PickFile : &Estate::PickFolder;
  const std::string from = (this->*pick)(random);
  const std::string to = (this->*pick)(random);
  // The manual does not say which error wins when both apply.
  const bool doubly_wrong = Within(model_.files(), from).empty() && !Within(model_.files(), to).empty();
  if (from == to || doubly_wrong) {
    const size_t replicas = random.Between(least_replicas_, most_replicas_);
    const absl::StatusOr<size_t> set = co_await client.SetReplicas(to, replicas);
    co_return Agree("setting the replicas of " + to, set, model_.SetReplicas(to, replicas));
  }
  if (random.Chance(0.4)) {
    const absl::StatusOr<size_t> renamed = co_await client.Rename(from, to);
    co_return Agree(fmt::format("renaming {} to {}", from, to), renamed, model_.Rename(from, to));
  }
  const absl::StatusOr<size_t> copied = co_await client.Snapshot(from, to);
  co_return Agree(fmt::format("a snapshot of {} at {}", from, to), copied, model_.Snapshot(from, to));
}

Task<absl::Status> Estate::Discard(Actor& actor, std::string path) {
  files::Client& client = actor.connection().files();
  if (actor.random().Chance(0.2)) {
    model_.files().erase(path);
    co_return co_await client.Remove({path});
  }
  // A writer does not survive a stay in the trash.
  for (const auto& [name, file] : Within(model_.files(), path)) {
    if (file.kind == files::FileKind::kBytes && !file.sealed)
      co_return co_await Finish(actor, name, model_.files()[name]);
  }
  trash_since_ = std::min(trash_since_, actor.env().Now());
  const absl::StatusOr<size_t> deleted = co_await client.Delete(path);
  co_return Agree("deleting " + path, deleted, model_.Delete(path));
}

Task<absl::Status> Estate::SortTrash(Actor& actor, std::string path) {
  files::Client& client = actor.connection().files();
  if (actor.random().Chance(0.8)) {
    const absl::StatusOr<size_t> back = co_await client.Undelete(path);
    co_return UnlessTrashExpired(actor, Agree("undeleting " + path, back, model_.Undelete(path)));
  }
  const absl::StatusOr<size_t> purged = co_await client.Purge(path);
  co_return UnlessTrashExpired(actor, Agree("purging " + path, purged, model_.Purge(path)));
}

absl::Status Estate::UnlessTrashExpired(Actor& actor, absl::Status status) const {
  const Duration surely_kept = Scale(actor.connection().settings().files.trash_period, kSlowestClockRatio);
  if (status.ok() || trash_since_ == kNever || actor.env().Now() - trash_since_ < surely_kept) return status;
  return absl::UnavailableError("the trash may have been emptied");
}

}  // namespace tabletop::workloads
