// How an Estate is compared with its model.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/workloads/estate.h"
#include "scenarios/workloads/file_workload.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

using Pieces = std::vector<std::string>;
using ModelListing = std::multimap<std::string, ModelFile>;

// A file of records has a piece for each, and a file of bytes is all one piece.
Pieces PiecesOf(const ModelFile& file, Actor& actor) {
  Pieces pieces;
  pieces.reserve(file.labels.size());
  for (const std::string& label : file.labels) pieces.push_back(Fill(label, Estate::PieceSize(actor)));
  return file.kind == files::FileKind::kRecords ? pieces : Pieces{fmt::to_string(fmt::join(pieces, ""))};
}

Task<absl::StatusOr<Pieces>> ReadPieces(files::Reader& reader) {
  CO_ASSIGN_OR_RETURN(std::string bytes, co_await reader.Read(0, reader.size()));
  co_return Pieces{std::move(bytes)};
}

Task<absl::StatusOr<Pieces>> ReadPieces(files::RecordReader& reader) {
  for (Pieces records;;) {
    CO_ASSIGN_OR_RETURN(std::optional<std::string> record, co_await reader.Next());
    if (!record) co_return records;
    records.push_back(*std::move(record));
  }
}

absl::Status Unlike(std::string_view what, const std::string& path, const Pieces& found) {
  return absl::InternalError(fmt::format("{} {} holds {}, in {} pieces, which is not what was put there", what, path,
                                         history::Summarize(fmt::to_string(fmt::join(found, ""))), found.size()));
}

absl::Status CompareListings(std::string_view what, const std::vector<files::FileInfo>& found,
                             const ModelListing& wanted) {
  const auto [listed, modelled] = std::ranges::mismatch(found, wanted, [](const auto& info, const auto& file) {
    return info.path == file.first && file.second.Resembles(info) && info.sealed == file.second.sealed;
  });
  if (listed == found.end() && modelled == wanted.end()) return absl::OkStatus();
  return absl::InternalError(fmt::format(
      "{} has {}, where it should have {}", what, listed == found.end() ? "no more" : Describe(*listed),
      modelled == wanted.end() ? "no more"
                               : fmt::format("{} ({}, with {} replicas)", modelled->first,
                                             modelled->second.sealed ? "sealed" : "open", modelled->second.replicas)));
}

}  // namespace

Task<absl::Status> Estate::Inspect(Actor& actor) {
  Random& random = actor.random();
  files::Shadow shadow(actor.connection().files());
  const double dice = random.Fraction();
  if (dice < 0.1) co_return UnlessTrashExpired(actor, co_await CompareTrash(actor));
  if (dice < 0.25) co_return co_await CompareShadowListing(actor, shadow);
  if (dice < 0.45 || model_.files().empty()) co_return co_await CompareListing(actor);
  const auto& [path, file] = random.Pick(model_.files());
  co_return co_await (dice < 0.6 ? CompareShadowFile(actor, shadow, path, file.kind) : CompareFile(actor, path, file));
}

Task<absl::Status> Estate::CompareListing(Actor& actor) {
  CO_ASSIGN_OR_RETURN(const auto listed, co_await actor.connection().files().List(root_ + "/"));
  co_return CompareListings("the listing", listed, {model_.files().begin(), model_.files().end()});
}

Task<absl::Status> Estate::CompareTrash(Actor& actor) {
  ModelListing wanted;
  for (const ModelTree& taken : model_.trash()) wanted.insert(taken.begin(), taken.end());
  CO_ASSIGN_OR_RETURN(const auto listed, co_await actor.connection().files().ListTrash(root_ + "/"));
  co_return CompareListings("the trash", listed, wanted);
}

Task<absl::Status> Estate::CompareFile(Actor& actor, std::string path, const ModelFile& file) {
  files::Client& client = actor.connection().files();
  Pieces found;
  if (file.kind == files::FileKind::kRecords) {
    CO_ASSIGN_OR_RETURN(const auto reader, co_await client.OpenRecords(path));
    CO_ASSIGN_OR_RETURN(found, co_await ReadPieces(*reader));
  } else if (file.sealed) {
    CO_ASSIGN_OR_RETURN(const auto reader, co_await client.Open(path));
    CO_ASSIGN_OR_RETURN(found, co_await ReadPieces(*reader));
  } else {
    co_return Expect(Service::kFiles, "opening " + path, co_await StatusOf(client.Open(path)),
                     absl::StatusCode::kFailedPrecondition);
  }
  co_return found == PiecesOf(file, actor) ? absl::OkStatus() : Unlike("the file", path, found);
}

// A listing is not of one instant, so each path is judged by itself.
Task<absl::Status> Estate::CompareShadowListing(Actor& actor, files::Shadow& shadow) {
  const Time asked = actor.env().Now();
  CO_ASSIGN_OR_RETURN(const auto listed, co_await shadow.List(root_ + "/"));
  const std::vector<const ModelTree*> trees = TreesSince(asked, listed.staleness);
  const auto too_stale = [&](std::string_view claim) {
    return absl::InternalError(fmt::format("a shadow that owns to being {} behind {}, as at no time since",
                                           FormatDuration(listed.staleness), claim));
  };
  for (const files::FileInfo& info : listed.value) {
    const auto had = [&](const ModelTree* tree) {
      return tree->contains(info.path) && tree->at(info.path).Resembles(info);
    };
    if (std::ranges::none_of(trees, had)) co_return too_stale("lists " + Describe(info));
  }
  for (const auto& [path, file] : model_.files()) {
    const auto kept = [&](const ModelTree* tree) {
      return tree->contains(path) && tree->at(path).writer == file.writer;
    };
    if (std::ranges::count(listed.value, path, &files::FileInfo::path) == 0 && std::ranges::all_of(trees, kept)) {
      co_return too_stale("leaves out " + path);
    }
  }
  co_return absl::OkStatus();
}

// A shadow may not have heard of the file, and may give one that has gone since. It may not give other bytes.
Task<absl::Status> Estate::CompareShadowFile(Actor& actor, files::Shadow& shadow, std::string path,
                                             files::FileKind kind) {
  const Time asked = actor.env().Now();
  Duration staleness = kForever;  // Records may have come since under another path.
  absl::StatusOr<Pieces> found;
  if (kind == files::FileKind::kRecords) {
    const auto opened = co_await shadow.OpenRecords(path);
    found = opened.ok() ? co_await ReadPieces(*opened->value) : opened.status();
  } else {
    const auto opened = co_await shadow.Open(path);
    if (opened.ok()) staleness = opened->staleness;
    found = opened.ok() ? co_await ReadPieces(*opened->value) : opened.status();
  }
  if (absl::IsNotFound(found.status()) || absl::IsFailedPrecondition(found.status())) co_return absl::OkStatus();
  CO_RETURN_IF_ERROR(found.status());

  for (const ModelTree* tree : TreesSince(asked, staleness)) {
    for (const auto& [name, file] : *tree) {
      if (file.kind != kind || (kind == files::FileKind::kBytes && (name != path || !file.sealed))) continue;
      const Pieces wanted = PiecesOf(file, actor);
      if (std::ranges::mismatch(*found, wanted).in1 == found->end()) co_return absl::OkStatus();
    }
  }
  co_return Unlike("by a shadow's word,", path, *found);
}

std::vector<const ModelTree*> Estate::TreesSince(Time asked, Duration staleness) {
  std::vector<const ModelTree*> trees = {&model_.files()};
  for (const Era& era : past_) {
    if (Scale(asked - era.ended, kSlowestClockRatio) <= staleness) trees.push_back(&era.files);
  }
  return trees;
}

}  // namespace tabletop::workloads
