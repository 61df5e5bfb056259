#include "nodes/host/event_log.h"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <filesystem>

#include "nodes/host/security/private_files.h"

namespace tabletop::host {
namespace {

constexpr spdlog::level::level_enum kSpdlogLevels[] = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                                       spdlog::level::err};

// Events name tables and rows, so each file is made private before spdlog opens it. If that fails, so does spdlog.
spdlog::sink_ptr RotatingSink(const std::string& file) {
  spdlog::file_event_handlers handlers;
  handlers.before_open = [](const std::string& path) {
    security::MakePrivateDirectory(std::filesystem::path(path).parent_path()).IgnoreError();
    const security::Descriptor made(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
  };
  return std::make_shared<spdlog::sinks::rotating_file_sink_st>(file, EventLog::kFileSize, EventLog::kOldFiles,
                                                                /*rotate_on_open=*/false, handlers);
}

}  // namespace

absl::StatusOr<std::unique_ptr<EventLog>> EventLog::Open(const std::string& node, const std::string& file,
                                                         LogLevel level) {
  spdlog::sink_ptr sink;
  try {
    sink = file.empty() ? std::make_shared<spdlog::sinks::stderr_sink_mt>() : RotatingSink(file);
  } catch (const spdlog::spdlog_ex& error) {
    return absl::FailedPreconditionError(fmt::format("cannot open the log: {}", error.what()));
  }
  auto logger = std::make_shared<spdlog::logger>(node, std::move(sink));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%fZ %l %n %v", spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::debug);
  logger->flush_on(spdlog::level::debug);  // The lines just before a crash matter most.
  return std::make_unique<EventLog>(std::move(logger), level);
}

void EventLog::Write(Time now, const Event& event) {
  const auto [entry, first] = kinds_.try_emplace(event.type_id());
  Kind& kind = entry->second;
  if (first) kind.level = LevelOf(event.name());
  if (kind.level < level_ || (level_ != LogLevel::kDebug && !kind.MayWrite(now))) return;

  std::string fields = event.Describe();
  if (fields.size() > kMaxFieldsSize) fields.replace(kMaxFieldsSize, std::string::npos, "...");
  if (kind.left_out > 0) fields += fmt::format(" (after {} that were left out)", std::exchange(kind.left_out, 0));
  logger_->log(kSpdlogLevels[static_cast<size_t>(kind.level)], fmt::format("{} {}", event.name(), fields));
}

bool EventLog::Kind::MayWrite(Time now) {
  if (now >= window_end) {
    window_end = now + kWindow;
    written = 0;
  }
  if (written == kLinesPerWindow) {
    ++left_out;
    return false;
  }
  ++written;
  return true;
}

}  // namespace tabletop::host
