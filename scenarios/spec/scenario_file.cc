#include "scenarios/spec/scenario_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "scenarios/spec/shipped.h"

namespace tabletop::spec {
namespace {

absl::Status FileError(std::string_view path, std::string_view verb, int error) {
  return absl::InvalidArgumentError(fmt::format("{}: cannot {} it: {}", path, verb, std::strerror(error)));
}

// Stops soon after the limit, for the file may be a pipe or a device with no end. Gives errno.
int ReadScenarioFile(const std::string& path, std::string& text) {
  std::ifstream file(path, std::ios::binary);
  char block[16 * kKiB];
  while (file && text.size() <= kMaxFileSize) text.append(block, file.read(block, sizeof block).gcount());
  return file || file.eof() ? 0 : errno;
}

}  // namespace

absl::StatusOr<Scenario> Load(const std::string& path_or_name, const std::vector<std::string>& overrides) {
  std::string text;
  const int error = ReadScenarioFile(path_or_name, text);
  if (error == 0) return Parse(text, path_or_name, overrides);

  // A directory of results is often named for its scenario.
  const bool may_be_name = (error == ENOENT || error == EISDIR) && path_or_name.find('/') == std::string::npos;
  if (!may_be_name) return FileError(path_or_name, "read", error);
  std::vector<std::string_view> names;
  for (const ShippedScenario& shipped : Shipped()) {
    if (shipped.name == path_or_name) return Parse(shipped.text, path_or_name + ".toml", overrides);
    names.push_back(shipped.name);
  }
  return absl::InvalidArgumentError(
      fmt::format("{:?} is neither a file nor a shipped scenario{}", path_or_name, Suggest(path_or_name, names)));
}

absl::Status Save(const Scenario& scenario, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << Format(scenario);
  file.close();
  return file ? absl::OkStatus() : FileError(path, "write", errno);
}

}  // namespace tabletop::spec
