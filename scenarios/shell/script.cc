#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include <istream>
#include <ostream>

#include "engine/console/text.h"
#include "scenarios/shell/interpreter.h"
#include "scenarios/shell/interruption.h"
#include "scenarios/shell/shell.h"

namespace tabletop::shell {
namespace {

constexpr const char* kByteOrderMark = "\xef\xbb\xbf";

class Script {
 public:
  Script(Session& session, const cli::Console& console) : interpreter_(session), console_(console) {}

  cli::Exit Run(std::istream& script) {
    for (std::string text; !interpreter_.context().quitting && std::getline(script, text);) {
      if (text.find('\0') != std::string::npos) {
        Complain("this has a zero byte; save the script as UTF-8, and type that byte as \\x00");
        return cli::Exit::kBadInput;
      }
      // A line may end in CR as well as in LF or CRLF.
      for (const auto line : absl::StrSplit(absl::StripSuffix(absl::StripPrefix(text, kByteOrderMark), "\r"), '\r')) {
        if (!interpreter_.context().quitting) Obey(std::string(absl::StripLeadingAsciiWhitespace(line)));
        ++line_number_;
      }
    }
    if (!interpreter_.context().judged) Obey("check");
    return refused_ ? cli::Exit::kBadInput : interpreter_.context().failed ? cli::Exit::kFailed : cli::Exit::kPassed;
  }

 private:
  void Obey(const std::string& line) {
    const absl::StatusOr<Words> words = steps::Split(line);
    if (words.ok() && words->empty()) return;
    console_.out << interpreter_.Prompt() << (words.ok() ? steps::SpellAll(*words) : Printable(line)) << '\n'
                 << std::flush;
    const Interruption interruption;
    const Output output = interpreter_.Execute(line);
    console_.out << output.value_or("") << std::flush;
    if (!output.ok()) Complain(MessageOf(output.status()));
    if (Interruption::happened()) Complain("interrupted");
  }

  void Complain(std::string_view message) {
    console_.err << Printable(fmt::format("line {}: {}\n", line_number_, message));
    refused_ = true;
  }

  Interpreter interpreter_;
  const cli::Console& console_;
  int64_t line_number_ = 1;
  bool refused_ = false;
};

}  // namespace

cli::Exit RunScript(Session& session, std::istream& script, const cli::Console& console) {
  return Script(session, console).Run(script);
}

}  // namespace tabletop::shell
