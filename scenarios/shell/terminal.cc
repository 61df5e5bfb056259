#include <editline/readline.h>

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <ostream>

#include "engine/console/text.h"
#include "scenarios/shell/interpreter.h"
#include "scenarios/shell/interruption.h"
#include "scenarios/shell/shell.h"

namespace tabletop::shell {
namespace {

constexpr int kLinesRemembered = 1000;

// libedit, whose callbacks take no argument of ours. There is one terminal, so there is one of these at a time.
class LineEditor {
 public:
  explicit LineEditor(Interpreter& interpreter) : interpreter_(interpreter) {
    current_ = this;
    std::setlocale(LC_CTYPE, "C.UTF-8");  // In the "C" locale it would drop all that is typed beyond ASCII.
    static char space[] = " ";
    rl_readline_name = "tabletop";
    rl_basic_word_break_characters = rl_completer_word_break_characters = space;
    rl_attempted_completion_function = Complete;
    using_history();
    stifle_history(kLinesRemembered);
    if (const char* home = std::getenv("HOME")) history_file_ = std::string(home) + "/.tabletop_history";
    read_history(history_file_.c_str());
  }
  LineEditor(const LineEditor&) = delete;
  ~LineEditor() { current_ = nullptr; }

  // Nothing at the end of input, or after Ctrl-C.
  std::optional<std::string> Read() {
    const std::unique_ptr<char, decltype(&std::free)> line(readline(interpreter_.Prompt().c_str()), std::free);
    if (line == nullptr) return std::nullopt;
    if (*line != '\0') {
      add_history(line.get());
      write_history(history_file_.c_str());
    }
    return line.get();
  }

 private:
  static char** Complete(const char* word, int start, int /*end*/) {
    const std::string_view before(rl_line_buffer, start);
    rl_attempted_completion_over = before == "save " ? 0 : 1;  // Or else it completes the names of files.
    Words& matches = current_->matches_ = current_->interpreter_.Complete(before);
    std::erase_if(matches, [word](const std::string& match) { return !match.starts_with(word); });
    const bool goes_on = matches.size() == 1 && (matches[0].ends_with('=') || matches[0].ends_with(':'));
    rl_completion_append_character = goes_on ? 0 : int{' '};
    return rl_completion_matches(word, [](const char* /*word*/, int index) -> char* {
      return index < std::ssize(current_->matches_) ? strdup(current_->matches_[index].c_str()) : nullptr;
    });
  }

  static inline LineEditor* current_ = nullptr;
  Interpreter& interpreter_;
  std::string history_file_;
  Words matches_;
};

}  // namespace

cli::Exit Converse(Session& session, const cli::Console& console) {
  Interpreter interpreter(session);
  LineEditor editor(interpreter);
  console.out << interpreter.Execute("status").value_or("") << "Type `help` for the commands. Tab completes.\n"
              << std::flush;
  while (!interpreter.context().quitting) {
    const Interruption of_typing(Interruption::Waits::kBreakOff);
    const std::optional<std::string> line = editor.Read();
    if (!line) {
      console.out << '\n' << std::flush;
      if (Interruption::happened()) continue;
      break;
    }
    const Interruption of_command;
    const Output output = interpreter.Execute(*line);
    console.out << output.value_or("") << std::flush;
    if (!output.ok()) console.err << Paragraph("", MessageOf(output.status()));
  }
  return interpreter.context().failed ? cli::Exit::kFailed : cli::Exit::kPassed;
}

}  // namespace tabletop::shell
