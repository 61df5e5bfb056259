#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <string>

#include "engine/rpc/service.h"
#include "nodes/client/admin_messages.h"
#include "nodes/master/settler.h"

namespace tabletop::master {

// Carries out client::Admin's orders. Each commits in one write, to the entry of one name; what remains to be done is
// then plain from that entry, and is done even if the client or this master goes away.
class Administrator {
 public:
  // The last three are as for Settler.
  Administrator(client::Client& client, files::Client& files, files::WriterId writer, TableRoll& roll,
                std::function<void(client::Descriptor)> on_new_tablet);

 private:
  using Request = client::AdminRequest;

  // What an order does about an entry that an earlier one has left unsettled.
  enum class Turn { kWait, kOvertake };

  Task<absl::StatusOr<client::TicketRequest::Reply>> OnTicket(client::TicketRequest request);
  Task<absl::StatusOr<Request::Reply>> OnRequest(const Request& request);

  Task<absl::Status> Obey(const Request& request, const client::order::Create& order);
  Task<absl::Status> Obey(const Request& request, const client::order::Alter& order);
  Task<absl::Status> Obey(const Request& request, const client::order::Drop& order);
  Task<absl::Status> Obey(const Request& request, const client::order::Compact& order);
  Task<absl::Status> Obey(const Request& request, const client::order::TakeSnapshot& order);
  Task<absl::Status> Obey(const Request& request, const client::order::DeleteSnapshot& order);
  Task<absl::Status> Obey(const Request& request, const client::order::Restore& order);
  Task<absl::Status> Obey(const Request& request, const client::order::Import& order);
  Task<absl::Status> Compact(std::string name, TableId table);

  // Lets `decide` change the value under `name` or refuse, unless the ticket has been used, and then settles it.
  template <typename Value>
  Task<absl::Status> Commit(Ticket ticket, std::string_view name, Turn turn,
                            absl::FunctionRef<absl::Status(std::optional<Value>&)> decide);

  Task<> KeepTidy();
  Task<absl::Status> Tidy();
  template <typename Value>
  Task<> TidyEntry(client::Entry<Value> entry, Ticket last, absl::Status& trouble);

  client::Client& client_;
  Env& env_;
  TableRoll& roll_;
  Registry registry_;
  Settler settler_;
  Flag untidy_{env_};
  Jobs jobs_;
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::master
