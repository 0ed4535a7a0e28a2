#include "pgo_build/build/blame.hpp"

#include "pgo_build/cmake/code_model.hpp"
#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Trial {
  bool passed = false;
  std::set<std::string> complaints;
};

/// True for a line of a linker's output that says what is wrong with the project's code.
bool is_complaint(std::string_view line) {
  const Strings elsewhere{">>>",         "in function", "warning",        "linker command failed",
                          "ld returned", "__gcov",      "__llvm_profile", "__llvm_ctx"};
  return !trim(line).empty() && std::ranges::none_of(elsewhere, [&](const std::string& part) {
    return contains(line, part);
  });
}

class Inquiry {
public:
  Inquiry(const Blame& blame, const FailedCommand& failed, const Error& error, StepContext& context)
      : blame_(blame), failed_(failed), error_(error), context_(context) {
    for (const char* part : {"COMPILE", "LINK", "LTO_LINK"})
      append_new(stage_words_, shell_split(cached(fmt::format("PGO_BUILD_{}_OPTIONS", part))));
    for (const Suspect& suspect : blame.suspects)
      if (std::ranges::any_of(failed.command.args, suspect.has))
        suspects_.push_back(suspect);
  }

  void hold() {
    if (failed_.links)
      question_link();
    else
      question_compile();
  }

private:
  void question_compile() {
    if (!repeat_without(suspects_).passed)
      acquit();
    if (suspects_.empty() || repeat(failed_.command.args).passed)
      throw failure(subject() + " failed, but works when it is repeated by itself",
                    "run the same command again; if it fails again, add --no-parse-cache",
                    error_.evidence);
    for (const Suspect& suspect : suspects_)
      if (suspects_.size() == 1 || repeat_without({suspect}).passed) {
        go_without(suspect);
        return;
      }
    convict(suspects_);
  }

  void question_link() {
    if (suspects_.empty())
      throw error_;
    const Trial again = repeat(failed_.command.args);
    if (again.passed) // A POST_BUILD command failed.
      doubt();
    for (const Strings& remedy : remedies()) {
      Strings args = failed_.command.args;
      append(args, remedy);
      if (repeat(args).passed) {
        add_to_link(remedy);
        return;
      }
    }
    for (const Suspect& suspect : suspects_)
      if (suspect.kind != Suspect::Kind::Lto && repeat_without({suspect}).passed) {
        go_without(suspect);
        return;
      }
    question_objects(again);
  }

  /// Counters and LTO are in the objects too, so only compiling those again can clear them.
  void question_objects(const Trial& again) {
    if (find(Suspect::Kind::Lto) == nullptr) {
      const Trial plain = repeat_without(suspects_);
      const auto recurs = [&](const std::string& line) { return again.complaints.contains(line); };
      if (find(Suspect::Kind::Counters) == nullptr || std::ranges::any_of(plain.complaints, recurs))
        acquit();
    }
    if (stage_words_.empty())
      doubt();
    Strings targets;
    CodeModel(blame_.tree).for_each_needed({failed_.target}, [&](const Target& target) {
      targets.push_back(target.name);
    });
    for (const Suspect& suspect : suspects_)
      if (suspect.kind == Suspect::Kind::Counters || suspect.kind == Suspect::Kind::Lto) {
        if (reconfigure(leaving_out(suspect, {failed_.target})) && build_target()) {
          go_without(suspect);
          return;
        }
        if (targets.size() > 1 && reconfigure(leaving_out(suspect, targets)) && build_target())
          convict({suspect}, targets);
      }
    acquit();
  }

  /// Words that may mend a link when they go last, and take nothing from the result.
  [[nodiscard]] std::vector<Strings> remedies() const {
    const Strings& args = failed_.command.args;
    std::vector<Strings> found;
    // Where lld is stricter than the project's own linker.
    if (find(Suspect::Kind::Lto) != nullptr && contains(args, "-fuse-ld=lld"))
      found = {{"-Wl,--undefined-version"}, {"-Wl,-z,nostart-stop-gc"}};
    // The profile runtime needs the C library, which such a link names too early for it.
    if (find(Suspect::Kind::Counters) != nullptr && contains(args, "-lc")) {
      const fs::path clangs = runtime_library({.cc = args.front()}, "profile");
      found.push_back({clangs.empty() ? "-lgcov" : clangs.string()});
      std::ranges::copy_if(args, std::back_inserter(found.back()),
                           [](const std::string& word) { return word.starts_with("-l"); });
    }
    return found;
  }

  void add_to_link(const Strings& words) {
    const std::string name = "PGO_BUILD_LINK_LAST_" + failed_.target;
    const std::string flags = shell_join(words);
    const std::string cause = subject() + " needs " + flags +
                              (words.front().starts_with("-Wl,")
                                   ? ", since --lto links with lld, not with the project's linker"
                                   : " last, for the profile runtime");
    if (stage_words_.empty() || !cached(name).empty() || !reconfigure({{name, join(words, ";")}}))
      throw failure(cause, "add that to the project's link flags", error_.evidence);
    keep(cause + "; pgo-build added that");
  }

  void go_without(const Suspect& suspect) {
    const std::string note = fmt::format("{} fails with {}, so \"{}\" is built without", subject(),
                                         describe({suspect}), failed_.target);
    if (stage_words_.empty() || contains(suspect.needed_by, failed_.target) ||
        contains(ways_round(blame_.tree), note) ||
        !reconfigure(leaving_out(suspect, {failed_.target})))
      convict({suspect});
    keep(note);
  }

  [[noreturn]] void convict(const std::vector<Suspect>& guilty, const Strings& targets = {}) const {
    Strings advice;
    for (const Suspect& suspect : guilty)
      advice.push_back(suspect.advice);
    Strings evidence = error_.evidence;
    if (!targets.empty())
      evidence.push_back("it works once these targets go without: " + join(targets, ", "));
    throw failure(subject() + " fails only with " + describe(guilty), join(advice, "; or "),
                  evidence);
  }

  [[noreturn]] void acquit() const {
    Error error = error_;
    if (!suspects_.empty())
      error.evidence.push_back("it fails without " + describe(suspects_) + " too");
    throw error;
  }

  [[noreturn]] void doubt() const {
    throw failure(
        error_.what(),
        fmt::format("mend what the output names; if a plain build works, the cause is {}: {}",
                    describe(suspects_), suspects_.back().advice),
        error_.evidence);
  }

  [[nodiscard]] std::string subject() const {
    return failed_.links ? fmt::format("the link of \"{}\"", failed_.target)
                         : "the compile of " + failed_.output.stem().string();
  }

  [[nodiscard]] std::string describe(const std::vector<Suspect>& suspects) const {
    Strings parts;
    for (const Suspect& suspect : suspects) {
      Strings flags;
      for (const std::string& word : failed_.command.args)
        if (suspect.has(word) && word.starts_with('-'))
          append_new(flags, {contains(word, "=/") ? word.substr(0, word.find("=/")) : word});
      parts.push_back(fmt::format("{} ({})", suspect.name, join(flags, " ")));
    }
    return join(parts, " and ");
  }

  [[nodiscard]] const Suspect* find(Suspect::Kind kind) const {
    const auto found = std::ranges::find(suspects_, kind, &Suspect::kind);
    return found == suspects_.end() ? nullptr : &*found;
  }

  Trial repeat_without(const std::vector<Suspect>& suspects) {
    Strings args = failed_.command.args;
    for (const Suspect& suspect : suspects)
      std::erase_if(args, suspect.has);
    return repeat(args);
  }

  /// Without the build tool's environment, and so without the parse cache.
  Trial repeat(const Strings& args) {
    Trial trial;
    const LineSink listen = [&](std::string_view line) {
      if (is_complaint(line) && trial.complaints.size() < 1000)
        trial.complaints.emplace(line.substr(0, 400));
    };
    trial.passed =
        run({.args = args, .cwd = failed_.command.cwd, .env = {{"LC_ALL", "C"}}}, listen);
    context_.out().discard(failed_.output);
    return trial;
  }

  bool run(const Command& command, const LineSink& listen = {}) {
    const bool passed = context_.run(command, {.on_line = listen}).ok();
    context_.log(
        fmt::format("experiment {}: {}", passed ? "passed" : "failed", command.to_shell()));
    return passed;
  }

  [[nodiscard]] std::string cached(const std::string& name) const {
    return cached_value(blame_.tree, name);
  }

  /// The definitions for caches/stage-flags.cmake that take a suspect from some targets.
  [[nodiscard]] CacheValues leaving_out(const Suspect& suspect, const Strings& targets) const {
    Strings words;
    for (const std::string& word : stage_words_)
      if (suspect.has(word))
        words.push_back(cmake_option_words({word}));
    CacheValues values;
    const auto extend = [&](const std::string& name, const Strings& items) {
      Strings list = split(cached(name), ';');
      append_new(list, items);
      values[name] = join(list, ";");
    };
    if (suspect.kind == Suspect::Kind::Counters || suspect.kind == Suspect::Kind::Profile) {
      extend("PGO_BUILD_UNINSTRUMENTED", targets);
      extend("PGO_BUILD_PROFILE_OPTIONS", words);
    } else {
      for (const std::string& target : targets)
        extend("PGO_BUILD_WITHOUT_" + target, words);
    }
    return values;
  }

  /// Unless `keep` follows, the next run configures the tree afresh.
  bool reconfigure(const CacheValues& values) {
    context_.out().discard(blame_.tree / configured_marker_name);
    Command command{.args = {"cmake", "."}, .cwd = blame_.tree, .env = without_make_flags()};
    for (const auto& [name, value] : values)
      command.args.push_back(fmt::format("-D{}={}", name, value));
    return run(command);
  }

  bool build_target() {
    Command command = blame_.tool.command(blame_.tree, {failed_.target});
    command.env.insert(blame_.env.begin(), blame_.env.end());
    return run(command);
  }

  void keep(const std::string& note) const {
    Strings notes = ways_round(blame_.tree);
    notes.push_back(note);
    write_file(blame_.tree / ways_round_name, join(notes, "\n"));
    write_file(blame_.tree / configured_marker_name, "");
  }

  const Blame& blame_;
  const FailedCommand& failed_;
  const Error& error_;
  StepContext& context_;
  Strings stage_words_; ///< Empty for LLVM, whose targets cannot be given flags one by one.
  std::vector<Suspect> suspects_;
};

} // namespace

void Blame::find_way_round(const FailedCommand& failed, const Error& error,
                           StepContext& context) const {
  context.quiet = true; // The build's own error should stay the last output in the log.
  Inquiry(*this, failed, error, context).hold();
  context.quiet = false;
}

Strings ways_round(const fs::path& tree) {
  const fs::path file = tree / ways_round_name;
  return fs::exists(file) ? split(read_file(file), '\n') : Strings();
}

} // namespace pgo_build
