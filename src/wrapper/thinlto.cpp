#include "pgo_build/wrapper/thinlto.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/support/json.hpp"
#include "pgo_build/wrapper/remote.hpp"

#include <algorithm>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

/// lld takes the code generator's switches as LLVM options, and clang only as its own flags.
Strings as_clang_flags(const std::string& option) {
  static const std::map<std::string, std::string> switches{
      {"-function-sections", "-ffunction-sections"},
      {"-data-sections", "-fdata-sections"},
      {"-emulated-tls", "-femulated-tls"},
      {"-split-machine-functions", "-fsplit-machine-functions"},
      {"-stack-size-section", "-fstack-size-section"}};
  const std::string name = option.substr(0, option.find('='));
  if (name == "-debugger-tune")
    return {"-Xclang", "-debugger-tuning" + option.substr(name.size())};
  if (name == "-code-model")
    return {"-mcmodel" + option.substr(name.size())};
  if (name == "-relocation-model")
    return {option.ends_with("=pic") ? "-fpic" : "-fno-pic"};
  if (!switches.contains(name))
    return {"-mllvm", option};
  return option.ends_with("=0") ? Strings() : Strings{switches.at(name)};
}

/// Each of -mllvm and -plugin-opt as one word, with "=" and one dash.
Strings with_values_joined(const Strings& args) {
  Strings words;
  for (std::size_t i = 0; i < args.size(); ++i) {
    std::string word = args[i].substr(args[i].starts_with("--") ? 1 : 0);
    if ((word == "-mllvm" || word == "-plugin-opt") && i + 1 < args.size())
      word += "=" + args[++i];
    words.push_back(word);
  }
  return words;
}

/// The largest come first, so that none is left to run alone at the end.
std::vector<CompilerRun> read_jobs(const fs::path& file, const Strings& flags) {
  const Json list = read_json(file);
  std::multimap<std::uintmax_t, CompilerRun, std::greater<>> by_size;
  for (const Json& job : list.at("jobs")) {
    CompilerRun run{.args = list.at("common").at("args")};
    append(run.args, flags);
    append(run.args, job.at("args").get<Strings>());
    // The others are the modules that it imports from, which are as old as the first.
    const Strings inputs = job.at("inputs");
    run.inputs = {inputs.at(0), inputs.at(1)};
    for (const std::string& output : job.at("outputs").get<Strings>())
      run.outputs.emplace_back(output);
    by_size.emplace(fs::file_size(inputs.at(0)), run);
  }
  std::vector<CompilerRun> runs;
  for (const auto& [size, run] : by_size)
    runs.push_back(run);
  return runs;
}

} // namespace

Strings backend_flags_for(const Strings& linker_args) {
  Strings flags;
  bool is_relocatable = false;
  bool is_counted = false;
  std::string profile;
  for (const std::string& word : with_values_joined(linker_args)) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("-mllvm=") || word.starts_with("-plugin-opt=-"))
      append(flags, as_clang_flags(value.substr(value.starts_with("--") ? 1 : 0)));
    else if (word.starts_with("-plugin-opt=mcpu="))
      append(flags, {"-Xclang", "-target-cpu", "-Xclang", value.substr(value.find('=') + 1)});
    else if (word == "-plugin-opt=cs-profile-generate" || word == "-lto-cs-profile-generate")
      is_counted = true;
    else if (word.starts_with("-plugin-opt=cs-profile-path="))
      profile = value.substr(value.find('=') + 1);
    else if (word.starts_with("-lto-cs-profile-file="))
      profile = value;
    else if (contains({"-pie", "-no-pie", "-shared", "-r"}, word))
      is_relocatable = word != "-no-pie";
  }
  if (is_counted)
    append(flags, {"-fcs-profile-generate", "-Xclang", "-fprofile-instrument-path=" + profile});
  else if (!profile.empty())
    flags.push_back("-fprofile-use=" + profile);
  if (!is_relocatable)
    flags.insert(flags.begin(), "-fno-pic"); // An option of the link wins over it.
  return flags;
}

int distribute_thinlto(const fs::path& file) {
  const Strings linker_args = with_response_files_expanded(
      split(read_file("/proc/" + std::to_string(::getppid()) + "/cmdline"), '\0'));
  const RemoteSettings settings = read_remote_settings();
  const bool is_remote = !settings.command.empty(); // Not when ninja is run by hand.
  const unsigned width = is_remote ? settings.jobs : std::thread::hardware_concurrency();
  unsigned running = 0;
  bool has_failed = false;
  const auto wait_for_one = [&] {
    int status = 0;
    has_failed = ::wait(&status) < 0 || status != 0 || has_failed;
    --running;
  };
  for (const CompilerRun& run : read_jobs(file, backend_flags_for(linker_args))) {
    if (running == width)
      wait_for_one();
    if (has_failed)
      break;
    start_forked([&] { return is_remote ? run_remotely(run, settings) : run.start_here(); });
    ++running;
  }
  while (running > 0)
    wait_for_one();
  return has_failed ? 1 : 0;
}

} // namespace pgo_build
