#include <fmt/core.h>

#include "nodes/host/security/tokens.h"
#include "nodes/host/tabletopd/credentials.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

absl::Status PrintTokens(std::ostream& out, const absl::StatusOr<std::vector<security::TokenInfo>>& tokens) {
  RETURN_IF_ERROR(tokens.status());
  std::vector<std::vector<std::string>> rows = {{"ID", "PRINCIPAL", "CREATED"}};
  for (const security::TokenInfo& token : *tokens) {
    rows.push_back({Shown(token.id), Shown(token.principal), Dated(token.created)});
  }
  PrintTable(out, rows);
  return absl::OkStatus();
}

class TokenCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"ACTION", &action_, "list, add or revoke. To renew a token, add another and then revoke the first"},
            {"NAME", &name_, "The principal that access lists know its bearer as; `revoke` also takes one token's id"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"list", "add", "revoke"}));
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    const std::string file = cluster.token_file();
    if (action_ == "list") return PrintTokens(console.out, security::ListTokens(file));
    if (!name_) return absl::InvalidArgumentError(fmt::format("say whose: tabletopd token {} NAME", action_));

    if (action_ == "add") {
      RETURN_IF_ERROR(Add(cluster, console));
    } else {
      ASSIGN_OR_RETURN(const std::vector<security::TokenInfo> revoked, security::RevokeTokens(file, *name_));
      console.err << "These are revoked:\n";
      RETURN_IF_ERROR(PrintTokens(console.out, revoked));
    }
    RemindToCopy(cluster, "the file `tokens` to every machine that runs a gateway", console);
    return absl::OkStatus();
  }

  absl::Status Add(const Cluster& cluster, const Console& console) const {
    const bool was_open = !NeedsTokens(cluster);
    ASSIGN_OR_RETURN(const security::NewToken token, security::AddToken(cluster.token_file(), *name_));
    console.out << token.secret << '\n' << std::flush;
    console.err << fmt::format("That is token {}, for {}. It cannot be shown again.\n", token.info.id, Shown(*name_));
    if (was_open) console.err << "It is this cluster's first, so every client now needs one.\n";
    return absl::OkStatus();
  }

  std::string action_;
  std::optional<std::string> name_;
};

}  // namespace

std::unique_ptr<cli::Command> NewTokenCommand() { return std::make_unique<TokenCommand>(); }

}  // namespace tabletop::tabletopd
