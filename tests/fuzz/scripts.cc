// A user's script. The parts after the first are the values of the row that it runs on.
#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"
#include "engine/script/script.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"

namespace tabletop::fuzz {
namespace {

// A script gives the same every time, and what it gives can be merged and shown.
bool RunScript(std::string_view input) {
  const Parts parts = Split(input);
  const script::Script script{.source = parts.front(), .instructions = 50'000, .memory = kMiB};
  Row row{.key = "row"};
  for (size_t index = 1; index < parts.size(); ++index) {
    row.cells.push_back({.family = "f", .qualifier = std::to_string(index), .value = parts[index]});
  }
  const script::Outcome first = script::Run(script, {&row, 1});
  script::Outcome second = script::Run(script, {&row, 1});
  TT_CHECK(first.failure == second.failure);
  if (!first.failure.ok()) return false;
  TT_CHECK(Encode(first.output) == Encode(second.output));
  second.output.summary.Merge(first.output.summary);
  second.output.summary.Lines([](std::string_view word) { return std::string(word); });
  return true;
}

// Most take their pattern or format from the row, where the fuzzer can change it without breaking the script's syntax.
std::vector<std::string> ScriptSeeds() {
  const std::string given = "local s, p = row:get('f:1'), row:get('f:2')\n";
  const std::string text = "one (two [3]) 4.5e1 six";
  return {
      Join({given + "count('found', tostring(s:find(p, 2)))", text, "%f[%w](t)%w-()%s*%b[]"}),
      Join({given + "for a, b in s:gmatch(p) do top('words', 3, a, #a, b) end", text, "([%a%d]+)([^%s-z]?)"}),
      Join({given + "emit('f:out', (s:gsub(p, row:get('f:3'))), 1000)", text, "^(.)(n+)%1?", "%2%0%%"}),
      Join({given + "emit('f:out', s:gsub(p, {one = 1}) .. s:gsub(p, string.upper, 2))", text, "%l+"}),
      Join({given + "emit('f:out', p:format(7, s, 2.5, s):rep(3, ','))", text, "%5d %.9s %g %q"}),
      Join({given + "sum('n', string.unpack(p, string.pack(p, 9, s)))", text, ">i8s2"}),
      Join({given + "histogram('h', 0.5, (tonumber(s) or 0) ^ tonumber(p) + math.sqrt(2))", "12.5", "3"}),
      Join({"local t = {}\nfor f, q, v in row:cells() do table.insert(t, v) end\n"
            "table.sort(t, function(a, b) return a > b end)\n"
            "for k, v in pairs({a = t, [2] = 1}) do count('keys', tostring(k)) end\n"
            "if utf8.len(table.concat(t, ' ')) and select('#', table.unpack(t)) > 1 then keep() end",
            text, "caf\xc3\xa9"}),
  };
}

}  // namespace

const Target kScripts{"scripts", RunScript, ScriptSeeds};

}  // namespace tabletop::fuzz
