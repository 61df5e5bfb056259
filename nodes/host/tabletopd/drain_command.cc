#include "nodes/files/client/operator.h"
#include "nodes/host/tabletopd/draining.h"

namespace tabletop::tabletopd {
namespace {

class DrainCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"TARGET", &target_, "A machine's name, rack:NAME or pdu:NAME"},
            {"--undo", &undo_, "Let it take chunks again"},
            {"--no-wait", &no_wait_, "Give the order, and do not wait for the chunks to move"}};
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    ASSIGN_OR_RETURN(const files::Domain domain, ParseDomain(cluster, target_));
    return Connect([&](Connection& connection) -> Task<absl::Status> {
      if (undo_) {
        CO_RETURN_IF_ERROR(co_await files::Operator(connection.files).Return(domain));
        console.out << target_ << " takes chunks again.\n";
        co_return absl::OkStatus();
      }
      CO_RETURN_IF_ERROR(co_await StartDrain(connection, domain));
      if (!no_wait_) CO_RETURN_IF_ERROR(co_await AwaitDrain(connection, domain, console.err));
      console.out << target_ << (no_wait_ ? " is draining.\n" : " is drained. Its tablets move when it is stopped.\n");
      co_return absl::OkStatus();
    });
  }

  std::string target_;
  bool undo_ = false;
  bool no_wait_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewDrainCommand() { return std::make_unique<DrainCommand>(); }

}  // namespace tabletop::tabletopd
