#include "pgo_build/buildsys/cmake/configure_trace.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/support/json.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

using Call = ConfigureTrace::Call;

/// A field of a line, found without parsing it. Few lines matter, and parsing them all would take
/// longer than the configure.
std::string_view field_of(std::string_view line, std::string_view start) {
  const std::size_t at = line.rfind(start);
  if (at == std::string::npos)
    return {};
  line.remove_prefix(at + start.size());
  return line.substr(0, line.find('"'));
}

bool may_read(const std::string& command) {
  static const Strings commands{"file",
                                "if",
                                "elseif",
                                "include",
                                "execute_process",
                                "try_compile",
                                "try_run",
                                "aux_source_directory"};
  return contains(commands, command) || command.starts_with("find_");
}

/// The files that a call writes, perhaps relative to the current build folder.
Paths outputs_of(const Call& call) {
  const Strings& args = call.args;
  if (args.size() < 2)
    return {};
  if (call.command == "configure_file")
    return {args[1]};
  if (call.command != "file")
    return {};
  if (contains({"WRITE", "APPEND", "TOUCH"}, args[0]))
    return {args[1]};
  if (args.size() > 2 && contains({"GENERATE", "CONFIGURE", "COPY_FILE", "CREATE_LINK"}, args[0]))
    return {args[2]};
  const auto destination = std::ranges::find(args, "DESTINATION");
  Paths copies;
  if (args[0] == "COPY" && args.end() - destination > 1)
    for (auto from = args.begin() + 1; from != destination; ++from)
      for (const fs::path file : split(*from, ';'))
        copies.push_back(destination[1] / file.filename());
  return copies;
}

class TraceReader {
public:
  TraceReader(fs::path source, fs::path tree)
      : source_(std::move(source)), tree_(std::move(tree)),
        modules_(cached_value(tree_, "CMAKE_ROOT")), build_folder_(tree_) {}

  void read_line(std::string_view line) {
    if (const std::string_view file = field_of(line, R"(,"file":")");
        file.ends_with("/CMakeLists.txt") && file != last_list_) {
      last_list_ = file;
      build_folder_ = tree_ / fs::path(file).parent_path().lexically_relative(source_);
    }
    const std::string command = to_lower(field_of(line, R"(],"cmd":")"));
    const bool has_path = contains(line.substr(0, line.rfind(R"(],"cmd":")")), "/");
    const bool reads_clock = command == "string" && line.starts_with(R"({"args":["TIMESTAMP")");
    const bool acts = contains({"configure_file", "file", "execute_process", "try_run"}, command);
    if (!reads_clock && !acts && !(has_path && may_read(command)))
      return;
    const Json json = try_parse_json(line);
    if (!json.is_object())
      return;
    const Call call{command, json.at("args"), json.value("file", "")};
    if (reads_clock)
      result.clock = static_cast<std::int64_t>(json.value("time", 0.0));
    if (acts && !is_ours(call.file))
      note_action(call);
    if (has_path && may_read(command))
      result.reads.push_back(call);
  }

  ConfigureTrace result;

private:
  static bool is_ours(const fs::path& file) {
    return file.parent_path().parent_path().filename() == private_folder_name;
  }

  void note_action(const Call& call) {
    const bool is_cmakes = is_within(call.file, modules_);
    for (const fs::path& output : outputs_of(call)) {
      const fs::path file = (build_folder_ / output).lexically_normal();
      if (is_within(file, tree_) && !contains(file.native(), "/CMakeFiles/") &&
          (!is_cmakes || file.extension().native().starts_with(".h")))
        result.written.insert(file);
    }
    // A package's own files run programs only to describe that package.
    if (is_cmakes || (is_within(call.file, "/usr") && !is_within(call.file, source_)))
      return;
    if (call.command == "try_run")
      result.program = "a program by try_run";
    for (std::size_t i = 1; call.command == "execute_process" && i < call.args.size(); ++i)
      if (const Strings words = split(call.args[i], ';');
          call.args[i - 1] == "COMMAND" && !words.empty() && !has_known_inputs(words[0], call))
        result.program = fs::path(words[0]).filename();
  }

  /// These tell of the machine, the time, or the source folder's own repository.
  [[nodiscard]] bool has_known_inputs(const fs::path& program, const Call& call) const {
    static const Strings known{"date", "getconf", "hostname", "id", "nproc", "uname", "whoami"};
    if (program.filename() != "git")
      return contains(known, program.filename().native());
    return std::ranges::none_of(call.args, [&](const fs::path& word) {
      const fs::path path = (source_ / word).lexically_normal();
      return word != program && !is_within(path, source_) && !is_within(path, tree_);
    });
  }

  fs::path source_;
  fs::path tree_;
  fs::path modules_;
  std::string last_list_; ///< The CMakeLists.txt of the folder that CMake is reading.
  fs::path build_folder_;
};

} // namespace

Strings ConfigureTrace::arguments(const fs::path& trace) {
  return {"--trace-expand", "--trace-format=json-v1", "--trace-redirect=" + trace.string()};
}

ConfigureTrace ConfigureTrace::read(const fs::path& trace, const fs::path& source,
                                    const fs::path& tree) {
  if (!fs::exists(trace))
    return {};
  TraceReader reader(source, tree);
  for_each_line(trace, [&](std::string_view line) { reader.read_line(line); });
  return std::move(reader.result);
}

} // namespace pgo_build
