// A workload's keys, and where each makes sense.
#include "pgo_build/pipeline/workload_reader.hpp"

#include "pgo_build/pipeline/expectation.hpp"
#include "pgo_build/pipeline/placeholders.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace pgo_build {
namespace {

constexpr std::uint64_t max_weight = 1'000'000'000;
constexpr std::uint64_t max_timeout_seconds = 10'000'000;
constexpr std::uint64_t max_replayed_sources = 100'000;

/// Values to try an expansion with, which finds every fault that the real one could.
const Placeholders& trial_values() {
  static const Placeholders values = {[](const std::string&) { return "/"; }, "/", "/", "/", "1"};
  return values;
}

std::string read_template(const Field& field) {
  field.checked([](const std::string& text) { expand(text, trial_values()); });
  return field.string();
}

std::string read_nonempty_template(const Field& field) {
  const std::string& text = field.nonempty_string();
  read_template(field);
  return text;
}

Strings read_command(const Field& field) {
  if (field.is(JsonType::String))
    throw field.fault("expected a list of strings, found the string " + cited(field.string()),
                      R"(write ["PROGRAM", "ARGUMENT"]; a workload's "shell" takes a whole line)");
  Strings args = field.nonempty_strings(read_template);
  if (args.front().empty())
    throw field.fault("the program's name is empty", "begin the list with a program");
  return args;
}

ShellWork read_shell_work(const Field& field) {
  if (trim(field.string()).empty())
    throw field.fault("the line is empty", "write a command for /bin/sh");
  field.checked([](const std::string& line) { expand_for_shell(line, trial_values()); });
  return {field.string()};
}

Replay read_replay(const Field& object) {
  object.allow_keys({"under", "largest", "flags"});
  Replay replay = {.under = read_nonempty_template(object.require("under", R"("lib/Sema/")"))};
  if (const auto field = object.find("largest"))
    replay.largest = static_cast<unsigned>(field->positive_integer(max_replayed_sources));
  if (const auto field = object.find("flags"))
    replay.flags = field->strings(read_template);
  return replay;
}

BuildWork read_build_work(const Field& object) {
  object.allow_keys({"source", "targets", "defines", "replay"});
  BuildWork build;
  if (const auto field = object.find("source"))
    build.source = read_nonempty_template(*field);
  if (const auto field = object.find("defines"))
    build.defines = field->definitions(read_template);
  if (const auto field = object.find("replay"))
    for (const Field& item : field->items())
      build.replay.push_back(read_replay(item));
  if (build.source.empty() && build.replay.empty())
    throw object.fault("there is nothing to build", R"(give it "source", "replay" or both)");
  if (const auto field = object.find("targets")) {
    if (build.source.empty())
      throw field->key_fault(R"("targets" needs "source")", "name the project that has them");
    build.targets = field->strings([](const Field& target) {
      read_template(target);
      return read_target_name(target);
    });
  }
  return build;
}

/// The one member that says what the workload runs.
Field find_work(const Field& workload) {
  std::vector<Field> found;
  for (const char* key : {"run", "shell", "test", "ctest", "profile", "build"})
    if (const auto field = workload.find(key))
      found.push_back(*field);
  if (found.empty())
    throw workload.fault(
        "the workload has nothing to run",
        R"(give it one of "run", "shell", "test", "ctest", "profile" and "build")");
  if (found.size() > 1)
    throw found[1].key_fault(
        fmt::format(R"(a workload cannot have both "{}" and "{}")", found[0].key(), found[1].key()),
        "make two workloads of it");
  return found.front();
}

decltype(Workload::work) read_work(const Field& field) {
  if (field.key() == "run")
    return RunWork{read_command(field)};
  if (field.key() == "shell")
    return read_shell_work(field);
  if (field.key() == "test" || field.key() == "ctest")
    return TestWork{field.strings(read_template)};
  if (field.key() == "profile")
    return ProfileWork{field.nonempty_strings(read_nonempty_template)};
  return read_build_work(field);
}

void refuse_misplaced_keys(const Field& workload, const std::string& list,
                           const std::string& kind) {
  static const std::map<std::string, Strings> homes = {{"profile", {"train"}},
                                                       {"only", {"train"}},
                                                       {"same_output", {"train", "benchmark"}},
                                                       {"weight", {"train", "benchmark"}}};
  static const Strings profile_keys = {"profile", "name", "weight", "only"};
  const bool runs_in_tree = kind == "test" || kind == "ctest" || kind == "build";
  for (const Field& field : workload.members()) {
    const std::string& key = field.key();
    const auto home = homes.find(key);
    if (home != homes.end() && !contains(home->second, list))
      throw field.key_fault(
          fmt::format(R"("{}" has no meaning in "{}")", key, list),
          fmt::format(R"(remove it: it belongs in "{}")", join(home->second, R"(" or ")")));
    const bool unused = key == "stdin" || (key == "cwd" && !workload.find("service"));
    if ((kind == "profile" && !contains(profile_keys, key)) || (runs_in_tree && unused))
      throw field.key_fault(fmt::format(R"("{}" has no meaning for a "{}" workload)", key, kind),
                            R"(remove it, or use a "run" or "shell" workload)");
  }
}

std::string read_workload_name(const Field& field) {
  const std::string& name = field.nonempty_string();
  if (std::ranges::any_of(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; }))
    throw field.fault("the name " + cited(name) + " holds a control character",
                      "use printable text on one line");
  return name;
}

Environment read_environment(const Field& object) {
  Environment env;
  for (const Field& variable : object.members()) {
    if (variable.key().empty() || contains(variable.key(), "="))
      throw variable.key_fault(cited(variable.key()) + " is not the name of a variable",
                               R"(write "NAME": "VALUE")");
    env[variable.key()] = read_template(variable);
  }
  return env;
}

Service read_service(const Field& object) {
  object.allow_keys({"run", "ready", "stop"});
  Service service = {.run = read_command(object.require("run", R"(["${target:server}"])"))};
  if (const auto field = object.find("ready"))
    service.ready = read_command(*field);
  if (const auto field = object.find("stop"))
    service.stop = read_command(*field);
  return service;
}

void read_surroundings(const Field& object, Workload& workload) {
  if (const auto field = object.find("env"))
    workload.env = read_environment(*field);
  if (const auto field = object.find("cwd"))
    workload.cwd = read_nonempty_template(*field);
  if (const auto field = object.find("stdin"))
    workload.stdin_file = read_nonempty_template(*field);
  if (const auto field = object.find("inputs"))
    workload.inputs = field->strings(read_nonempty_template);
  if (const auto field = object.find("service"))
    workload.service = read_service(*field);
}

void read_success_rules(const Field& object, Workload& workload) {
  if (const auto field = object.find("expect")) {
    workload.expect = field->nonempty_string();
    field->checked([](const std::string& pattern) { return Expectation(pattern); });
  }
  if (const auto field = object.find("same_output"))
    workload.same_output = field->boolean();
  if (const auto field = object.find("timeout"))
    workload.timeout_seconds = field->positive_number(max_timeout_seconds);
  if (const auto field = object.find("exit_codes")) {
    workload.exit_codes.clear();
    for (const Field& code : field->items())
      workload.exit_codes.insert(code.is_zero() ? 0 : static_cast<int>(code.positive_integer(255)));
    if (workload.exit_codes.empty())
      throw field->fault("the list is empty",
                         "give the statuses that mean success, such as [0, 1]");
  }
  if (const auto field = object.find("allow_failure"))
    workload.allow_failure = field->boolean();
}

Workload read_workload(const Field& object, const std::string& list, const fs::path& base) {
  static const Strings keys = {"name",          "run",     "shell",       "ctest",     "profile",
                               "build",         "weight",  "env",         "cwd",       "stdin",
                               "expect",        "inputs",  "same_output", "only",      "timeout",
                               "allow_failure", "service", "test",        "exit_codes"};
  if (!object.is(JsonType::Object))
    throw object.wrong_type(R"(an object, such as {"shell": "COMMAND"})");
  object.allow_keys(keys);
  const Field work = find_work(object);
  refuse_misplaced_keys(object, list, work.key());
  Workload workload = {.work = read_work(work), .base = base};
  if (const auto field = object.find("name"))
    workload.name = read_workload_name(*field);
  if (const auto field = object.find("weight"))
    workload.weight = field->positive_integer(max_weight);
  if (const auto field = object.find("only"))
    workload.only = field->choice({"pgo", "bolt"}) == 0 ? TrainOnly::Pgo : TrainOnly::Bolt;
  read_surroundings(object, workload);
  read_success_rules(object, workload);
  return workload;
}

void name_the_unnamed(std::vector<Workload>& workloads, std::set<std::string>& taken) {
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    std::string& name = workloads[i].name;
    if (!name.empty())
      continue;
    name = fmt::format("workload-{}", i + 1);
    for (unsigned attempt = 2; !taken.insert(name).second; ++attempt)
      name = fmt::format("workload-{}-{}", i + 1, attempt);
  }
}

} // namespace

std::vector<Workload> read_workloads(const Field& list, const fs::path& base) {
  if (list.size() > max_workloads)
    throw list.fault(
        fmt::format("{} workloads are more than the limit of {}", list.size(), max_workloads),
        "let one workload run a script that loops over the inputs");
  std::vector<Workload> workloads;
  workloads.reserve(list.size());
  std::set<std::string> names;
  for (const Field& item : list.items()) {
    workloads.push_back(read_workload(item, list.key(), base));
    const auto name = item.find("name");
    if (name && !names.insert(name->string()).second)
      throw name->fault("duplicate workload name " + cited(name->string()),
                        "give each workload of " + cited(list.key()) + " a name of its own");
  }
  name_the_unnamed(workloads, names);
  return workloads;
}

} // namespace pgo_build
