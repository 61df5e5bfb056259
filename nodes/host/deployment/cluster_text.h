#pragma once

#include <string>
#include <vector>

#include "engine/document/document.h"
#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

// A cluster's file as its owner wrote it. A change touches only the lines that it concerns, so comments stay.
class ClusterText {
 public:
  static absl::StatusOr<ClusterText> Read(const std::string& path);

  bool Has(std::string_view key) const { return root_.Find(key) != nullptr; }
  // Of a key at the top of the file. `value` is TOML. A new key goes above all else.
  void Set(std::string_view key, std::string_view value);
  void SetSeats(const Cluster& cluster, Job job);
  void Add(const Machine& machine);
  void Remove(std::string_view machine);

  // What the text now describes.
  absl::StatusOr<Cluster> Parse() const;
  absl::Status Save() const;

 private:
  ClusterText() = default;

  // Empties the lines of a key or table, and gives the first of them.
  std::string& Erase(const document::Node& node);
  std::string Text() const;

  std::string path_;
  document::Node root_;             // Of the text as it was read,
  std::vector<std::string> lines_;  // whose lines these are, each with its ending.
  std::string above_;
  std::string below_;
};

}  // namespace tabletop::deployment
