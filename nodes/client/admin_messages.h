// What administration asks of the master and of tablet servers.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "nodes/client/entry.h"
#include "nodes/client/snapshot.h"
#include "nodes/client/table.h"

namespace tabletop::client {

// Families are known by name here. The master gives out their ids, and ignores those that it is sent.

struct TableSpec {
  std::vector<Family> families;
  std::vector<LocalityGroup> groups;
  std::vector<std::string> splits;             // Each starts a tablet.
  std::map<std::string, FamilyAccess> access;  // By family; the others are open to all.
  AccessList administrators;
  bool deletion_protected = false;
  std::map<std::string, std::string> notes;
  TT_FIELDS(families, groups, splits, access, administrators, deletion_protected, notes);
};

struct AddFamily {
  Family family;
  TT_FIELDS(family);
};

// Replaces the settings of the family of that name. It keeps its cells and access lists, and must keep its aggregate.
struct ChangeFamily {
  Family family;
  TT_FIELDS(family);
};

// Its cells never return, even if the name is used again.
struct DropFamily {
  std::string name;
  TT_FIELDS(name);
};

struct AddGroup {
  LocalityGroup group;
  TT_FIELDS(group);
};

// Replaces the options of the group of that name. The default group, whose name is empty, is always there.
struct ChangeGroup {
  LocalityGroup group;
  TT_FIELDS(group);
};

// No family may be in it.
struct DropGroup {
  std::string name;
  TT_FIELDS(name);
};

struct SetAccess {
  std::string family;
  FamilyAccess access;
  TT_FIELDS(family, access);
};

struct SetAdministrators {
  AccessList administrators;
  TT_FIELDS(administrators);
};

// While it is on, dropping the table or a family of it gives FAILED_PRECONDITION.
struct SetProtection {
  bool deletion_protected = false;
  TT_FIELDS(deletion_protected);
};

// An empty text removes the note.
struct SetNote {
  std::string name;
  std::string text;
  TT_FIELDS(name, text);
};

// Starts replication afresh with that peer, unless the table has its link already; with none, stops it.
struct SetPeer {
  std::optional<Peer> peer;
  TT_FIELDS(peer);
};

using Alteration = std::variant<AddFamily, ChangeFamily, DropFamily, AddGroup, ChangeGroup, DropGroup, SetAccess,
                                SetAdministrators, SetProtection, SetNote, SetPeer>;

// One for each of Admin's changes.
namespace order {

struct Create {
  std::string table;
  TableSpec spec;
  TT_FIELDS(table, spec);
};

struct Alter {
  std::string table;
  std::vector<Alteration> alterations;
  TT_FIELDS(table, alterations);
};

struct Drop {
  std::string table;
  TT_FIELDS(table);
};

struct Compact {
  std::string table;
  TT_FIELDS(table);
};

struct TakeSnapshot {
  std::string table;
  std::string snapshot;
  TT_FIELDS(table, snapshot);
};

struct DeleteSnapshot {
  std::string snapshot;
  TT_FIELDS(snapshot);
};

struct Restore {
  std::string snapshot;
  std::string table;
  TT_FIELDS(snapshot, table);
};

// Makes a snapshot of a manifest that the caller has written, and must remove after deleting the snapshot. From then
// on the collector spares the SSTables that it names, so they can be written.
struct Import {
  std::string snapshot;
  SnapshotInfo contents;
  TT_FIELDS(snapshot, contents);
};

}  // namespace order

using AdminOrder = std::variant<order::Create, order::Alter, order::Drop, order::Compact, order::TakeSnapshot,
                                order::DeleteSnapshot, order::Restore, order::Import>;

// A repeat only wastes a ticket.
struct TicketRequest {
  static constexpr std::string_view kName = "master.Ticket";
  struct Reply {
    Ticket ticket;
    TT_FIELDS(ticket);
  };
  TT_FIELDS();
};

struct AdminRequest {
  static constexpr std::string_view kName = "master.Admin";
  struct Reply {
    bool forgotten = false;  // The ticket is too old to judge.
    TT_FIELDS(forgotten);
  };
  Ticket ticket;  // The same for all attempts.
  std::string principal;
  AdminOrder order;
  TT_FIELDS(ticket, principal, order);
};

// From the master. Once it is answered, the server acts on no earlier version of the table.
struct RefreshTableRequest {
  static constexpr std::string_view kName = "tablet.RefreshTable";
  using Reply = Empty;
  TableInfo table;
  TT_FIELDS(table);
};

}  // namespace tabletop::client
