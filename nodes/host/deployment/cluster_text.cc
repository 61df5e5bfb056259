#include "nodes/host/deployment/cluster_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::deployment {
namespace {

// Counted from 0.
size_t LineOf(const document::Node& node) { return std::stoul(node.place.substr(node.place.rfind(':') + 1)) - 1; }

// The first line after `node`'s own on which something that is no part of it starts, or else `end`.
size_t LineAfter(const document::Node& node, const document::Node& within, size_t end) {
  if (&within == &node) return end;
  if (LineOf(within) > LineOf(node)) end = std::min(end, LineOf(within));
  for (const document::Node& child : within.children) end = LineAfter(node, child, end);
  return end;
}

bool IsBlankOrComment(const std::string& line) {
  const auto text = absl::StripAsciiWhitespace(line);
  return text.empty() || text.front() == '#';
}

}  // namespace

absl::StatusOr<ClusterText> ClusterText::Read(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  ClusterText text;
  text.path_ = path;
  ASSIGN_OR_RETURN(std::string bytes, ReadClusterFile(path));
  ASSIGN_OR_RETURN(text.root_, document::Parse(bytes, path));
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  if (bytes.ends_with('\n')) bytes.pop_back();
  text.lines_ = absl::StrSplit(bytes, '\n');
  for (std::string& line : text.lines_) line += '\n';
  return text;
}

void ClusterText::Set(std::string_view key, std::string_view value) {
  const document::Node* node = root_.Find(key);
  (node == nullptr ? above_ : Erase(*node)) += fmt::format("{} = {}\n", key, value);
}

void ClusterText::SetSeats(const Cluster& cluster, Job job) { Set(SeatsKey(job), FormatNames(cluster.SeatsOf(job))); }

void ClusterText::Add(const Machine& machine) { below_ += FormatMachine(machine); }

void ClusterText::Remove(std::string_view machine) {
  for (const document::Node& table : root_.Nearest("machine").children) {
    const auto name = absl::StripAsciiWhitespace(table.Nearest("name").text);
    if (std::string_view(name.data(), name.size()) == machine) Erase(table);
  }
}

absl::StatusOr<Cluster> ClusterText::Parse() const { return ParseCluster(Text(), path_); }

absl::Status ClusterText::Save() const { return security::WritePrivateFile(path_, Text()); }

std::string& ClusterText::Erase(const document::Node& node) {
  const size_t first = LineOf(node);
  size_t end = LineAfter(node, root_, lines_.size());
  while (end > first + 1 && IsBlankOrComment(lines_[end - 1])) --end;
  for (size_t line = first; line < end; ++line) lines_[line].clear();
  return lines_[first];
}

std::string ClusterText::Text() const {
  return fmt::format("{}{}{}{}", above_, above_.empty() ? "" : "\n", absl::StrJoin(lines_, ""), below_);
}

}  // namespace tabletop::deployment
