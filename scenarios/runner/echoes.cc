#include "scenarios/runner/echoes.h"

#include "scenarios/runner/described.h"

namespace tabletop::runner {

// Such an event has the change's number as its first field.
bool Echoes::IsEcho(Time now, const sim::Process& teller, std::string_view fields) {
  if (fields.starts_with(R"({"revision":)"))
    return IsEchoOfRevision(now, teller, NumberField(fields, "revision").value_or(0));
  if (!fields.starts_with(R"({"change":)")) return false;
  return Repeats(of_files_, {NumberField(fields, "change").value_or(0), &teller, now});
}

bool Echoes::IsEchoOfRevision(Time now, const sim::Process& teller, uint64_t revision) {
  return Repeats(of_cell_, {revision, &teller, now});
}

bool Echoes::Repeats(Word& latest, const Word& word) {
  if (word.change > latest.change) latest = word;
  return word != latest;
}

}  // namespace tabletop::runner
