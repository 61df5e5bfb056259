#pragma once

#include <string>
#include <vector>

#include "nodes/client/admin.h"
#include "scenarios/steps/logbook.h"

namespace tabletop::client {
struct ScriptQuery;
}

namespace tabletop::steps {

// What a step gives, for people. The error is UNKNOWN if the step may have taken effect, or may yet.
using Answer = absl::StatusOr<std::string>;

// Carries out one step on a table, through the client library.
class Clerk {
 public:
  // The library retries until `deadline`.
  Clerk(client::Client& client, Logbook& logbook, Time deadline)
      : client_(client), logbook_(logbook), deadline_(deadline) {}

  Task<Answer> Create(std::string name, client::TableSpec spec);
  Task<Answer> Flush(const Table& table);
  Task<Answer> Compact(const Table& table);

  // `mutation` leaves `value` in each of `columns`.
  Task<Answer> Write(const Table& table, std::string row, Mutation mutation, std::vector<Column> columns,
                     history::Value value);
  Task<Answer> Add(const Table& table, std::string row, Column column, int64_t amount);
  // It gives the whole row. The history gets what it finds in `columns`.
  Task<Answer> Read(const Table& table, std::string row, std::vector<Column> columns,
                    history::Purpose purpose = history::Purpose::kLoad);
  Task<Answer> Scan(const Table& table, KeyRange range, int64_t limit);
  // It shows no more than `limit` of the rows that the script gives, and all of its summary.
  Task<Answer> RunScript(const Table& table, const client::ScriptQuery& query, int64_t limit);

 private:
  client::Client& client_;
  Logbook& logbook_;
  Time deadline_;
};

}  // namespace tabletop::steps
