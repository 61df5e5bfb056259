#include "engine/script/script.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <lua.hpp>
#include <thread>

#include "engine/runtime/codec.h"
#include "engine/runtime/random.h"

namespace tabletop::script {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Row RowOf(std::string key, std::string value = "v") { return {std::move(key), {{"f", "q", 7, std::move(value)}}}; }

std::vector<std::string> LinesOf(const Summary& summary) {
  return summary.Lines([](std::string_view word) { return std::string(word); });
}

Outcome RunOnOne(const Script& script, const Row& row = RowOf("r")) { return Run(script, std::span(&row, 1)); }

// What the body of a function returns, or else the error.
std::string Result(const std::string& body, const Row& row = RowOf("r")) {
  const Outcome outcome = RunOnOne({"emit('out:', tostring((function() " + body + " end)()))"}, row);
  return outcome.failure.ok() ? outcome.output.rows[0].cells[0].value : std::string(MessageOf(outcome.failure));
}

std::string ErrorOf(const Script& script) { return std::string(MessageOf(RunOnOne(script).failure)); }

TEST(Script, FiltersAndTransformsRows) {
  const Row wide{"b", {{"f", "x", 2, "new"}, {"f", "x", 1, "old"}, {"g", "y", 3, "other"}}};
  const std::vector<Row> rows = {RowOf("a"), wide, RowOf("c")};
  EXPECT_THAT(script::Run({"if row:get('f:x') == 'new' then keep() keep() end"}, rows).output.rows, ElementsAre(wide));
  EXPECT_THAT(
      script::Run({"for f, q, v, t in row.cells('g') do emit(q .. ':' .. f, v:upper(), t) end"}, rows).output.rows,
      ElementsAre(Row{"b", {{"y", "g", 3, "OTHER"}}}));
}

TEST(Script, SummarisesWithAndWithoutKeys) {
  const std::vector<Row> rows = {RowOf("a1", "5"), RowOf("a2", "-2.5"), RowOf("b1", "5")};
  const Outcome outcome = script::Run({R"(
    local n, group = row:get("f:q"), row.key:sub(1, 1)
    count("rows") count("rows", group) sum("total", n, group) top("most", 2, row.key, n) histogram("spread", 2, n))"},
                                      rows);
  EXPECT_THAT(LinesOf(outcome.output.summary),
              ElementsAre("most #1 a1 = 5", "most #2 b1 = 5", "rows = 3", "rows[a] = 2", "rows[b] = 1",
                          "spread -4..-2 = 1", "spread 4..6 = 2", "total[a] = 2.5", "total[b] = 5"));
}

TEST(Script, ReadsCounters) {
  EXPECT_EQ(Result("return row:counter('f:q')", RowOf("r", EncodeCounter(INT64_MIN + 1))), "-9223372036854775807");
  EXPECT_EQ(Result("return row.counter('f:none')"), "nil");
  EXPECT_EQ(Result("return row:counter('f:q')", RowOf("r", "42")),
            R"(line 1, on row "r": "f:q": the cell holds 2 bytes, but a counter is a big-endian number of exactly 8)");
}

TEST(Script, DoesNotTakeACallsSecondResultForAKey) {
  const Row row = RowOf("r", EncodeCounter(42));
  for (const std::string call : {"sum('s', ", "top('t', 1, row.key, ", "histogram('h', 10, ", "count('c', 1 + "}) {
    EXPECT_THAT(Result(call + "string.unpack('>i8', row:get('f:q')))", row),
                testing::ContainsRegex("a key must be a string.*string.unpack.*use tostring"));
  }
  EXPECT_THAT(LinesOf(RunOnOne({"sum('s', (string.unpack('>i8', row:get('f:q'))))"}, row).output.summary),
              ElementsAre("s = 42"));
}

TEST(Script, ErrorsNameTheLineAndTheRow) {
  EXPECT_EQ(ErrorOf({"\n\nif then"}), "line 3: unexpected symbol near 'then'");
  EXPECT_EQ(ErrorOf({"pcall(error)\nreturn #row:get('f:none')"}),
            R"(line 2, on row "r": attempt to get length of a nil value)");
  EXPECT_EQ(ErrorOf({"local function f()\nerror('a\\nb', 0) end\nf()"}), R"(line 2, on row "r": a\nb)");
  EXPECT_EQ(ErrorOf({"\nerror({})"}), R"(line 2, on row "r": the script raised an error that is a table value)");
  EXPECT_THAT(ErrorOf({"sum('x', 0/0)"}), HasSubstr("bad argument #2 to 'sum' (not a number"));
  EXPECT_THAT(ErrorOf({R"(sum('x', '12\0abc'))"}), HasSubstr("number expected, got string"));
  EXPECT_THAT(ErrorOf({"count('x', row:get('f:none'))"}), HasSubstr("bad argument #2 to 'count'"));
  EXPECT_THAT(ErrorOf({"row:get('q')"}), HasSubstr("family:qualifier"));
  EXPECT_THAT(ErrorOf({"return row.key == 'a'"}), HasSubstr("call keep()"));
  EXPECT_LT(ErrorOf({"error(('x'):rep(1e6))"}).size(), 400);
}

TEST(Script, RefusesToReadAFamilyThatTheTableLacks) {
  const Schema schema{.families = {{.name = "f"}, {.name = "contents"}}};
  const std::vector<Row> rows = {RowOf("r")};
  for (const std::string source : {"row:get('content:')", "row:counter('content:q')", "row:cells('content')"}) {
    EXPECT_EQ(script::Run({source}, rows, &schema).failure,
              absl::InvalidArgumentError(
                  R"(line 1, on row "r": the table has no column family "content"; did you mean "contents"?)"));
  }
  EXPECT_EQ(
      script::Run({"assert(not row:get('contents:') and not row:cells('contents')()) emit('new:', '')"}, rows, &schema)
          .failure,
      absl::OkStatus());
}

TEST(Script, ReadsFilesAsEditorsSaveThem) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string source = fmt::format("\xef\xbb\xbf#!/usr/bin/env lua{0}-- it's{0}error(2^3 .. ''){0}", end);
    EXPECT_EQ(ErrorOf({source}), R"(line 3, on row "r": 8.0)");
  }
  EXPECT_THAT(ErrorOf({std::string("\xff\xfex\0", 4)}), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(ErrorOf({"count(\u201crows\u201d)"}), HasSubstr("use only plain ASCII"));
}

TEST(Script, ReachesNothingOutside) {
  for (const std::string name : {"io", "os", "debug", "package", "require", "load", "loadfile", "dofile", "print",
                                 "coroutine", "collectgarbage", "setmetatable", "getmetatable", "xpcall"}) {
    EXPECT_THAT(Result("return _G." + name), HasSubstr(name + " is not available"));
  }
  EXPECT_EQ(Result("return string.dump or ('').dump or math.randomseed or math.sin"), "nil");
  EXPECT_THAT(ErrorOf({"\x1bLuaT"}), HasSubstr("bytecode"));
  EXPECT_THAT(ErrorOf({"\xef\xbb\xbf\x1bLuaT"}), HasSubstr("binary chunk"));
  EXPECT_THAT(ErrorOf({"local x <close> = {}"}), HasSubstr("non-closable"));
}

// Were the hidden work in any of these not counted, it would take from seconds to years.
TEST(ScriptLimits, StopWorkWhereverItHides) {
  const std::string large = "local a = (' '):rep(1 << 20) .. '1' local b = a:lower() local t = {} ";
  const std::string endless = "local t = {} for i = 50, 0, -1 do t[1 << i] = 1 end ";  // Its length is 2^50.
  const std::string crowded = "local t = {} for i = 1, 1 << 16 do t[i] = i end for i = 1, 7 do t['k' .. i] = 1 end ";
  for (const std::string& source : std::vector<std::string>{
           "while true do end",
           "::again:: goto again",
           "local function f() return f() end f()",
           "while true do pcall(function() while true do end end) end",
           "while true do pcall(error) end",
           "local s = ('x'):rep(2e7) while true do pcall(string.unpack, 'z', s) end",
           "('a'):rep(40):find(('a*'):rep(40) .. 'b')",
           "('a'):rep(40):match(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
           "for _ in ('a'):rep(1e5):gmatch('.-.-.-b') do end",
           "('a'):rep(1e5):gsub('(a*)%1b', '')",
           "('('):rep(1e6):find('%b()')",
           "('a'):rep(1e6):find('[' .. ('b'):rep(1e6) .. ']')",
           "('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1, true)",
           "('a'):rep(1e5):gsub('', ('%0'):rep(1e5))",
           "(''):rep(1 << 62)",
           "table.move({}, 1, 1 << 62, 1)",
           "table.concat({}, '', math.mininteger, math.maxinteger)",
           "table.unpack({}, 1, 1 << 40)",
           endless + "table.insert(t, 1, 0)",
           endless + "table.remove(t, 1)",
           endless + "table.sort(t)",
           "table.sort({3, 2, 1}, function() while true do end end)",
           large + "for i = 1, 9999 do t[i] = i % 2 == 0 and a or b end table.sort(t)",
           large + "while a == b do end",
           large + "while a <= b do end",
           "local a = ('x'):rep(3e4) for i = 1, 1e4 do _ = a == '" + std::string(30'000, 'x') + "' end",
           large + "t[a] = true while t[b] do end",
           large + "while true do local _ = a + 1 end",
           large + "while true do local _ = -a end",
           large + "while true do for _ = 1, a do end end",
           large + "while tonumber(a) do end",
           large + "while ('x'):sub(a) do end",
           large + "while utf8.len(a) do end",
           "local function g() end local function f(...) while true do g(...) end end f(('x'):rep(1e5):byte(1, -1))",
           "local t = table.pack(table.unpack({}, 1, 2e5)) t.n = nil while not next(t) do end",
           "local t = {} for i = 1, 8192 do t[i * 8191] = 1 end while t[8191] do end",
           "local t = {} for i = 1, 8192 do table.move({1}, 1, 1, i * 8191, t) end for i = 1, 1e5 do _ = t[8191] end",
           crowded + "for i = 1, 1e4 do t[-i] = 1 t[-i] = nil end",
       }) {
    const Outcome outcome = RunOnOne({"local _\n_ = _;" + source, 2'000'000});
    EXPECT_EQ(
        outcome.failure,
        absl::OutOfRangeError(R"(line 2, on row "r": the script passed its limit of 2000000 instructions for one row)"))
        << source;
  }
}

TEST(ScriptLimits, CountTheSearchForASuggestion) {
  Schema schema;
  for (int family = 0; family < 100; ++family) schema.families.push_back({.name = fmt::format("{:064}", family)});
  const std::vector<Row> rows = {RowOf("r")};
  const Script guesses{"for i = 1, 100 do pcall(row.get, ('x'):rep(64) .. ':') end", 2'000'000};
  EXPECT_TRUE(absl::IsOutOfRange(script::Run(guesses, rows, &schema).failure));
}

TEST(ScriptLimits, StopMemoryHogsAndHugeOutput) {
  for (const std::string source : {
           "local s = 'x' while true do s = s .. s end",
           "local t = {} while true do t[#t + 1] = {} end",
           "local function f() return 1 + f() end f()",
           "('x'):rep(1e7)",
           "string.pack('c2000000000', '')",
           "while true do pcall(string.rep, 'x', 1e7) end",
           "local s = ('x'):rep(1e5) while true do emit('f:q', s) end",
           "for i = 1, 1e9 do count('n', tostring(i)) end",
       }) {
    EXPECT_EQ(ErrorOf({.source = "local _\n_ = _;" + source, .memory = kMiB}),
              R"(line 2, on row "r": the script passed its limit of 1MiB of memory for one row)")
        << source;
  }
}

TEST(ScriptLimits, BoundTheSourceAndItsArguments) {
  EXPECT_THAT(ErrorOf({std::string(kMaxSourceSize + 1, ' ')}), HasSubstr("longer than 32KiB"));
  EXPECT_FALSE(Validate({"x = " + std::string(30'000, '(')}).ok());
  EXPECT_FALSE(Validate({.instructions = kMaxInstructions + 1}).ok());
  EXPECT_FALSE(Validate({.memory = kMaxMemory + 1}).ok());
  EXPECT_THAT(ErrorOf({"top('t', 1001, 'a', 1)"}), HasSubstr("from 1 to 1000 places"));
  EXPECT_THAT(ErrorOf({"count('n', ('x'):rep(5000))"}), HasSubstr("longer than 4KiB"));
  EXPECT_THAT(ErrorOf({"local function f() ('x'):gsub('x', f) end f()"}), HasSubstr("stack overflow"));
}

TEST(ScriptLimits, LeaveRoomToCountTheWordsOfALargePage) {
  std::string page;
  for (int word = 0; page.size() < kMiB; ++word) page += fmt::format("Word{} ", word % 5000);
  const Outcome outcome =
      RunOnOne({"for word in row:get('f:q'):lower():gmatch('%w+') do count('words', word) end"}, RowOf("r", page));
  EXPECT_EQ(outcome.failure, absl::OkStatus());
  EXPECT_EQ(outcome.output.summary.tallies.size(), 5000);
}

TEST(ScriptLimits, LeaveRoomToWalkALongList) {
  EXPECT_EQ(
      Result("local t, n = {}, 0 for i = 1, 2e5 do t[#t + 1] = i end for _ in pairs(t) do n = n + 1 end return n"),
      "200000");
}

TEST(ScriptLimits, ARunEndsBetweenRowsOnceItHasDoneEnough) {
  const std::vector<Row> rows(100, RowOf("r"));
  EXPECT_EQ(script::Run({"count('n')"}, rows).rows_done, 100);
  EXPECT_EQ(script::Run({"for i = 1, 1e6 do end"}, rows).rows_done, 4);
  EXPECT_EQ(script::Run({"emit('f:q', ('x'):rep(1 << 19))"}, rows).rows_done, 2);
}

TEST(ScriptDeterminism, NothingOutlivesARow) {
  const std::vector<Row> rows = {RowOf("a"), RowOf("b"), RowOf("c")};
  const Outcome outcome = script::Run({R"(
    sum("marks", (global or 0) + (string.mark or 0) + (row.mark or 0) + #("x"):upper())
    global, string.mark, row.mark, string.upper, sum = 1, 1, 1, nil, nil)"},
                                      rows);
  EXPECT_EQ(outcome.output.summary.Total("marks"), Number(3));
}

// Lua's own seed would differ with each thread's stack.
TEST(ScriptDeterminism, OrderOfPairsAndCostAreTheSameEverywhere) {
  const std::string churn = R"(
    local t, order = {}, {}
    for i = 1, 500 do t["k" .. i], t["k" .. i // 2], t[i] = 1, nil, i % 3 == 0 or nil end
    for key in pairs(t) do order[#order + 1] = key end
    return table.concat(order, " ") .. #t .. math.random(1 << 60))";
  const auto observe = [&] {
    ByteCount least = 0;  // Ends just short of the memory that it needs.
    for (ByteCount bit = kMiB; bit > 0; bit /= 2) {
      if (absl::IsOutOfRange(RunOnOne({.source = churn, .memory = least + bit}).failure)) least += bit;
    }
    return fmt::format("{} {}", Result(churn), least);
  };
  std::string elsewhere;
  std::thread([&] { elsewhere = observe(); }).join();
  EXPECT_EQ(observe(), elsewhere);
  EXPECT_THAT(elsewhere, HasSubstr("k499"));
  EXPECT_NE(Result("return math.random()", RowOf("a")), Result("return math.random()", RowOf("b")));
}

TEST(ScriptDeterminism, NoAddressShows) {
  EXPECT_EQ(Result("return tostring({}) .. ('%s %5s %%p'):format(next, row)"), "tablefunction table %p");
  EXPECT_THAT(Result("return ('%-20p'):format('x')"), HasSubstr("%p is not available"));
  EXPECT_THAT(Result("return {[{}] = 1}"), HasSubstr("a table's key must be"));
  EXPECT_THAT(Result("_ENV[next] = 1"), HasSubstr("a table's key must be"));
}

TEST(ScriptDeterminism, SortIsStableAndSurvivesANonsensicalOrder) {
  EXPECT_EQ(Result("local t = {'bb', 'c', 'aa', 'a', 'ab'} table.sort(t, function(a, b) return #a < #b end)"
                   "return table.concat(t, ' ')"),
            "c a bb aa ab");
  EXPECT_EQ(Result("local t = {} for i = 1, 999 do t[i] = i end table.sort(t, function() return true end)"
                   "table.sort(t) for i = 1, 999 do assert(t[i] == i) end return #t"),
            "999");
}

TEST(ScriptDeterminism, PowersAvoidLibmAndStayClose) {
  EXPECT_EQ(
      Result(
          "return table.concat({2^10, -2^2, 2^-1, 2^3^2, (-2)^3, '3'^2, 10^-3, 9^0.5, 0^0, 2^1e9, '^', [[^]]}, ' ')"),
      "1024.0 -4.0 0.5 512.0 -8.0 9.0 0.001 3.0 1.0 inf ^ ^");
  EXPECT_EQ(Result("return table.concat({math.log(1), math.log(1000, 10), math.log(0), math.exp(0)}, ' ')"),
            "0.0 3.0 -inf 1.0");
  for (const double x : {1e-9, 0.3, 0.99, 1.01, 7.5, 1e9}) {
    EXPECT_NEAR(std::stod(Result(fmt::format("return {}^1.7", x))) / std::pow(x, 1.7), 1, 1e-12);
    EXPECT_NEAR(std::stod(Result(fmt::format("return math.log({})", x))) / std::log(x), 1, 1e-12);
  }
  EXPECT_THAT(Result("return {} ^ 2"), HasSubstr("arithmetic on a table value"));
}

TEST(Summary, SumsAreExact) {
  const auto total = [](std::initializer_list<Number> terms) {
    ExactSum sum;
    for (const Number term : terms) sum.Add(term);
    return sum.Total();
  };
  EXPECT_EQ(total({1e100, 1.0, -1e100}), Number(1.0));
  EXPECT_EQ(total({0x1p53, 1.0, 1e-100}), Number(0x1p53 + 2));
  EXPECT_EQ(total({0x1p53, 1.0, -1e-100}), Number(0x1p53));
  EXPECT_EQ(total({INT64_MAX, INT64_MAX, -INT64_MAX}), Number(INT64_MAX));
  EXPECT_EQ(total({INT64_MIN, INT64_MIN}), Number(-0x1p64));
}

TEST(Summary, CountsALeaderAsNoLessThanItsItem) {
  const Outcome outcome = RunOnOne({"for i = 1, 100 do top('t', 100, ('x'):rep(4096), i) end"});
  EXPECT_GE(Summary().Merge(outcome.output.summary), 100 * kMaxWordSize);
}

TEST(Summary, DoesNotDependOnHowRowsAreCutOrOrdered) {
  const Script script{R"(
    local x = (math.random() - 0.5) * 10 ^ math.random(-20, 20)
    sum("x", x) sum("x", x, tostring(math.random(3))) histogram("h", 1e18, x)
    top("ties", 30, math.random(2), ({0, 0.0, -0.0, -1})[math.random(4)]))"};
  std::vector<Row> rows(200);
  for (int key = 0; Row & row : rows) row = RowOf(std::to_string(key++));
  Summary whole;
  const ByteCount whole_size = whole.Merge(script::Run(script, rows).output.summary);
  ASSERT_EQ(whole.tallies.size(), 6);

  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    random.Shuffle(rows);
    Summary merged;
    ByteCount size = 0;
    for (std::span<const Row> left = rows; !left.empty();) {
      const Outcome part = script::Run(script, left.first(1 + random.Below(left.size())));
      size += merged.Merge(*Decode<Summary>(Encode(part.output.summary)));
      left = left.subspan(part.rows_done);
    }
    EXPECT_EQ(LinesOf(merged), LinesOf(whole));
    EXPECT_EQ(merged.tallies.at({"ties", {}, Kind::kTop, 30}).leaders,
              whole.tallies.at({"ties", {}, Kind::kTop, 30}).leaders);
    EXPECT_EQ(size, whole_size);
  }
}

TEST(ScriptPatterns, AgreeWithLuasOwn) {
  constexpr std::array kItems = {"a",      "b",  ".",    "%a",    "%D",   "%s",   "[ab]", "[^a]", "[a-c]",
                                 "[]%d-]", "*",  "+",    "-",     "?",    "(",    ")",    "()",   "^",
                                 "$",      "%1", "%b()", "%f[a]", "(a*)", "(.-)", "%",    "[",    "%("};
  const std::unique_ptr<lua_State, decltype(&lua_close)> lua(luaL_newstate(), lua_close);
  luaL_openlibs(lua.get());
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string subject;
    std::string pattern;
    for (int64_t left = random.Between(0, 8); left > 0; --left) subject += random.Pick(std::string_view("aaab1 ()"));
    for (int64_t left = random.Between(0, 5); left > 0; --left) pattern += random.Pick(kItems);
    const std::string body = fmt::format(R"(
      local s, p, n, out = "{}", "{}", {}, ""
      local function note(ok, ...)
        for _, value in ipairs(ok and {{...}} or {{"error"}}) do out = out .. value .. "," end
        out = out .. ";"
      end
      note(pcall(s.find, s, p, n)) note(pcall(s.find, s, p, n, true)) note(pcall(s.match, s, p, n))
      note(pcall(s.gsub, s, p, "<%0%1%%>")) note(pcall(s.gsub, s, p, "%2", n)) note(pcall(s.gsub, s, p, {{a = 1}}))
      note(pcall(s.gsub, s, p, function(_, second) return second end))
      note(pcall(function() for first, second in s:gmatch(p, n) do note(true, first, second) end end))
      return out)",
                                         subject, pattern, random.Between(-3, 6));
    ASSERT_EQ(luaL_dostring(lua.get(), body.c_str()), LUA_OK);
    ASSERT_EQ(Result(body), lua_tostring(lua.get(), -1)) << body;
    lua_settop(lua.get(), 0);
  }
}

}  // namespace
}  // namespace tabletop::script
