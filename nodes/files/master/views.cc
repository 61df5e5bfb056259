#include "nodes/files/master/views.h"

#include <algorithm>
#include <ranges>

#include "engine/runtime/seam.h"

namespace tabletop::files {

ListFiles::Reply ListPage(const Namespace& names, const ListFiles& request) {
  const size_t limit = Nudged<"files.list-short-page">() ? 3 : ListFiles::kMaxFiles;
  const Namespace::Index& index = request.trash ? names.trash() : names.paths();
  ListFiles::Reply page{names.tick()};
  for (auto entry = index.lower_bound(std::max(request.from, {request.prefix, {}}));
       entry != index.end() && entry->first.first.starts_with(request.prefix) && !page.next; ++entry) {
    if (page.files.size() == limit) {
      page.next = entry->first;
    } else {
      page.files.push_back(names.FindFile(entry->second)->info());
    }
  }
  return page;
}

// It works back from the end, so that following a file's tail costs the same however long the file is.
absl::StatusOr<Layout> LayOut(const Namespace& names, const LocateFile& request, const FindSources& find_sources) {
  ASSIGN_OR_RETURN(const FileRecord* file, request.file ? names.FindFile(request.file) : names.FindFile(request.path));
  if (request.file.value > names.changes()) return absl::UnavailableError("the file is not known yet");
  if (file == nullptr) return absl::NotFoundError(Quote(request.path) + " was removed while it was being read");

  Layout layout{names.tick(), file->id, file->kind, file->final()};
  ByteCount start = file->size;
  for (const ChunkId chunk : std::views::reverse(file->chunks)) {
    const std::optional<Contents>& sealed = names.FindChunk(chunk)->sealed;
    if (sealed) start -= sealed->length;
    if (start < request.from) break;
    Extent& extent = sealed ? layout.extents.emplace_back() : layout.open.emplace();
    extent = {start, chunk, sealed.value_or(Contents{}), *SourcesOf(names, chunk, find_sources)};
  }
  std::ranges::reverse(layout.extents);
  return layout;
}

absl::StatusOr<std::vector<Source>> SourcesOf(const Namespace& names, ChunkId chunk, const FindSources& find_sources) {
  const ChunkRecord* record = names.FindChunk(chunk);
  if (record == nullptr) {
    return names.IsGone(chunk) ? absl::NotFoundError("the chunk is gone")
                               : absl::UnavailableError("the chunk is not known yet");
  }
  if (record->sealed) return find_sources(chunk, *record);
  std::vector<Source> chain;
  chain.reserve(record->chain.size());
  for (const Server& link : record->chain) chain.push_back({link.address, link.location});
  return chain;
}

}  // namespace tabletop::files
