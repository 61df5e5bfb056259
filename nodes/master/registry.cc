#include "nodes/master/registry.h"

namespace tabletop::master {
namespace {

constexpr const char* kTicketCounter = "/last-ticket";
constexpr char kCounterFormat = 1;

}  // namespace

Task<absl::StatusOr<Ticket>> Registry::IssueTicket() {
  const Semaphore::Permit turn = co_await issuing_.Acquire();
  CO_ASSIGN_OR_RETURN(Counter counter, co_await ReadCounter());
  counter.last = counter.last.Next();
  const std::string contents = client::EncodeRecord(counter, kCounterFormat);
  CO_RETURN_IF_ERROR((co_await cell_.Write(kTicketCounter, contents, counter.generation)).status());
  co_return counter.last;
}

Task<absl::StatusOr<Ticket>> Registry::LastTicket() {
  CO_ASSIGN_OR_RETURN(const Counter counter, co_await ReadCounter());
  co_return counter.last;
}

Task<absl::StatusOr<Registry::Counter>> Registry::ReadCounter() {
  const absl::StatusOr<lock::Node> file = co_await cell_.Read(kTicketCounter);
  if (absl::IsNotFound(file.status())) co_return Counter{.last = {client::kFirstUserTable.value - 1}};
  CO_RETURN_IF_ERROR(file.status());
  CO_ASSIGN_OR_RETURN(Counter counter, client::DecodeRecord<Counter>(file->contents, kCounterFormat, kTicketCounter));
  counter.generation = file->generation;
  co_return counter;
}

}  // namespace tabletop::master
