// The changes that clients and operators ask of the master. Client and Operator give their contracts.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

struct CreateFile {
  std::string path;
  FileKind kind = FileKind::kBytes;
  WriterId writer;
  Priority priority = Priority::kNormal;
  size_t replicas = kCopies;
  TT_FIELDS(path, kind, writer, priority, replicas);
};

struct SealFile {
  std::string path;
  TT_FIELDS(path);
};

struct RemoveFiles {
  static constexpr size_t kMaxPaths = 1000;
  std::vector<std::string> paths;
  TT_FIELDS(paths);
};

struct RenameTree {
  std::string from;
  std::string to;
  TT_FIELDS(from, to);
};

struct CopyTree {
  std::string from;
  std::string to;
  TT_FIELDS(from, to);
};

struct ReplicateTree {
  std::string path;
  size_t replicas = kCopies;
  TT_FIELDS(path, replicas);
};

struct DeleteTree {
  std::string path;
  TT_FIELDS(path);
};

struct UndeleteTree {
  std::string path;
  TT_FIELDS(path);
};

struct PurgeTree {
  std::string path;
  TT_FIELDS(path);
};

struct OrderDomain {
  enum class Order { kDrain, kReturn, kForget };
  Domain domain;
  Order order = Order::kDrain;
  TT_FIELDS(domain, order);
};

// Stored by position, so it may grow only at the end.
using Edit = std::variant<CreateFile, SealFile, RemoveFiles, RenameTree, CopyTree, ReplicateTree, DeleteTree,
                          UndeleteTree, PurgeTree, OrderDomain>;

}  // namespace tabletop::files
