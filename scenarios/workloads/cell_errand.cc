#include "scenarios/workloads/cell_errand.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace tabletop::workloads {
namespace {

// The scripts have two parties: `own_`, which watches and owns, and `guest_`, which has another principal and session.
class CellErrand {
 public:
  CellErrand(Actor& actor, Standing& own, Standing& guest, std::string path)
      : actor_(actor),
        own_(own.session()),
        guest_(guest.session()),
        guest_client_(guest.client()),
        path_(std::move(path)) {}

  // Each change that the guest makes is told of, and by then the watcher's cache shows it.
  Task<absl::Status> WatchChanges() {
    using enum lock::Notice::Kind;
    while (co_await own_.NextNotice(actor_.env().Now())) continue;
    CO_ASSIGN_OR_RETURN(const HandlePtr folder, co_await own_.OpenNode(path_, {.create = kNew,
                                                                               .kind = lock::NodeKind::kDirectory,
                                                                               .interests = {.children = true}}));
    const std::string file = path_ + "/file";
    CO_RETURN_IF_ERROR(co_await Find(own_, file, std::nullopt));
    HandlePtr theirs;
    CO_RETURN_IF_ERROR(co_await Witness(Keep(theirs, guest_.OpenNode(file, {.create = kNew, .contents = "first"})),
                                        {{kChildAdded, folder->id()}}, Find(own_, file, "first")));

    CO_ASSIGN_OR_RETURN(const HandlePtr ours,
                        co_await own_.OpenNode(file, {.interests = {.contents = true, .lock = true}}));
    CO_RETURN_IF_ERROR(co_await Witness(StatusOf(theirs->Write("second")),
                                        {{kContentsChanged, ours->id()}, {kChildChanged, folder->id()}},
                                        Find(own_, file, "second")));
    CO_RETURN_IF_ERROR(
        co_await Witness(StatusOf(theirs->Acquire()), {{kLockAcquired, ours->id()}}, Find(own_, file, "second")));
    CO_RETURN_IF_ERROR(co_await Witness(theirs->Release(), {{kLockReleased, ours->id()}}, StatusOf(ours->Acquire())));
    CO_RETURN_IF_ERROR(co_await Witness(StatusOf(theirs->Acquire()), {{kLockWanted, ours->id()}}, ours->Release()));
    CO_RETURN_IF_ERROR(co_await theirs->Release());
    CO_RETURN_IF_ERROR(co_await Witness(theirs->Delete(), {{kDeleted, ours->id()}, {kChildRemoved, folder->id()}},
                                        Find(own_, file, std::nullopt)));
    co_return co_await folder->Delete();
  }

  // It lasts until the last handle on it is closed.
  Task<absl::Status> ShareEphemeralFile() {
    CO_ASSIGN_OR_RETURN(
        const HandlePtr ours,
        co_await own_.OpenNode(path_, {.create = kNew, .kind = lock::NodeKind::kEphemeral, .contents = "here"}));
    const absl::StatusOr<HandlePtr> theirs = co_await guest_.OpenNode(path_);
    CO_RETURN_IF_ERROR(WhileLeased(own_, theirs.status()));
    CO_RETURN_IF_ERROR(co_await ours->Close());
    CO_RETURN_IF_ERROR(WhileLeased(guest_, co_await Find(own_, path_, "here")));
    CO_RETURN_IF_ERROR(co_await (*theirs)->Close());
    co_return co_await Find(own_, path_, std::nullopt);
  }

  // A right holds from when it is granted until it is revoked, whatever the guest has open or cached.
  Task<absl::Status> GrantAndRevoke() {
    const std::string& owner = actor_.connection().principal();
    const lock::AccessList closed{{owner}, {owner}, {owner}};
    CO_ASSIGN_OR_RETURN(const HandlePtr ours,
                        co_await own_.OpenNode(path_, {.create = kNew, .contents = "secret", .access = closed}));
    CO_RETURN_IF_ERROR(co_await Denied("opening", StatusOf(guest_.OpenNode(path_))));
    CO_RETURN_IF_ERROR(co_await Denied("reading", StatusOf(guest_.Read(path_))));

    CO_RETURN_IF_ERROR(co_await StatusOf(ours->SetAccess({{lock::AccessList::kAnyone}, {owner}, {owner}})));
    CO_ASSIGN_OR_RETURN(const HandlePtr theirs, co_await guest_.OpenNode(path_));
    CO_RETURN_IF_ERROR(co_await Denied("writing", StatusOf(theirs->Write("defaced"))));
    CO_RETURN_IF_ERROR(co_await Denied("locking", StatusOf(theirs->TryAcquire())));
    CO_RETURN_IF_ERROR(co_await Denied("taking over", StatusOf(theirs->SetAccess(lock::AccessList::Public()))));
    CO_RETURN_IF_ERROR(co_await Denied("deleting", theirs->Delete()));
    CO_RETURN_IF_ERROR(co_await Find(guest_, path_, "secret"));

    CO_RETURN_IF_ERROR(co_await StatusOf(ours->SetAccess(closed)));
    CO_RETURN_IF_ERROR(co_await Denied("reading by an old handle", StatusOf(theirs->Read())));
    CO_RETURN_IF_ERROR(co_await Denied("reading from the cache", StatusOf(guest_.Read(path_))));
    CO_RETURN_IF_ERROR(co_await Denied("reading with no session", StatusOf(guest_client_.Read(path_))));
    co_return co_await ours->Delete();
  }

 private:
  using HandlePtr = std::unique_ptr<lock::Handle>;
  using Notices = std::vector<std::pair<lock::Notice::Kind, lock::HandleId>>;
  static constexpr auto kNew = lock::OpenOptions::Create::kNew;

  // Makes `change`, and runs `reaction` as soon as it has been told of, which may be before it has returned.
  Task<absl::Status> Witness(Task<absl::Status> change, Notices notices, Task<absl::Status> reaction) {
    absl::Status changed;
    absl::Status reacted;
    Scope both(actor_.env());
    both.Spawn(Into(reacted, ReactTo(std::move(notices), std::move(reaction))));
    both.Spawn(Into(changed, std::move(change)));
    co_await both.Join(1);
    if (changed.ok() && reacted.ok()) co_await both.Join();
    co_return reacted.ok() ? changed : reacted;
  }

  Task<absl::Status> ReactTo(Notices notices, Task<absl::Status> reaction) {
    using enum lock::Notice::Kind;
    while (!notices.empty()) {
      actor_.Await(fmt::format("a notice of kind {} about {}", static_cast<int>(notices.front().first), path_));
      const std::optional<lock::Notice> notice = co_await own_.NextNotice();
      if (!notice || notice->kind == kFailOver || notice->kind == kOverflow) {
        co_return absl::CancelledError("notices may have been lost");
      }
      std::erase(notices, std::pair(notice->kind, notice->handle));
    }
    actor_.Await("");
    co_return co_await reaction;
  }

  static Task<absl::Status> Find(lock::Session& session, std::string path, history::Value wanted) {
    const absl::StatusOr<lock::Node> node = co_await session.Read(path);
    if (!node.ok() && !absl::IsNotFound(node.status())) co_return node.status();
    const history::Value found = node.ok() ? history::Value(node->contents) : std::nullopt;
    if (found == wanted) co_return absl::OkStatus();
    co_return absl::InternalError(
        fmt::format("{} should hold {}, and holds {}", path, history::Summarize(wanted), history::Summarize(found)));
  }

  // An error is no fault of the cell's if the session that it rests on may have ended.
  static absl::Status WhileLeased(const lock::Session& session, const absl::Status& status) {
    return status.ok() || session.leased() ? status : absl::CancelledError("a session is in doubt");
  }

  Task<absl::Status> Denied(std::string_view deed, Task<absl::Status> call) const {
    co_return Expect(Service::kLockCell, fmt::format("a guest's {} of {}", deed, path_), co_await call,
                     absl::StatusCode::kPermissionDenied);
  }

  Actor& actor_;
  lock::Session& own_;
  lock::Session& guest_;
  lock::Client& guest_client_;
  std::string path_;
};

}  // namespace

Task<absl::Status> RunCellErrand(Actor& actor, Standing& own, Standing& guest, std::string path) {
  co_await guest.Renew();
  CellErrand errand(actor, own, guest, std::move(path));
  const double script = actor.random().Fraction();
  co_return co_await (script < 0.5    ? errand.WatchChanges()
                      : script < 0.75 ? errand.ShareEphemeralFile()
                                      : errand.GrantAndRevoke());
}

}  // namespace tabletop::workloads
