#include "pgo_build/build/blame.hpp"

#include "pgo_build/support/quote.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

struct Retry {
  bool passed = false;
  std::set<std::string> complaints;
};

/// Words that may mend a link when they go last, and take nothing from the result.
struct Remedy {
  Strings words;
  std::string why; ///< It follows the words in a message.
};

/// True for a line of a linker's output that says what is wrong with the project's code.
bool is_complaint(std::string_view line) {
  const Strings elsewhere{">>>",         "in function", "warning",        "linker command failed",
                          "ld returned", "__gcov",      "__llvm_profile", "__llvm_ctx"};
  return !trim(line).empty() && std::ranges::none_of(elsewhere, [&](const std::string& part) {
    return contains(line, part);
  });
}

/// The targets whose files a custom command names.
Strings targets_named_by(const Command& command, const TreeModel& model) {
  std::set<fs::path> files;
  for (const std::string& word : command.args)
    files.insert((command.cwd / word.substr(word.find('=') + 1)).lexically_normal());
  Strings names = model.target_names();
  std::erase_if(names,
                [&](const std::string& name) { return !files.contains(model.target(name).file); });
  return names;
}

class Diagnosis {
public:
  Diagnosis(const Blame& blame, const FailedCommand& failed, const Error& error,
            StepContext& context)
      : blame_(blame), failed_(failed), error_(error), context_(context),
        flags_(blame.system.target_flags(blame.tree, context)),
        words_(failed.kind == CommandKind::Custom ? flags_->stage_words() : failed.command.args),
        targets_{failed.target} {
    for (const Suspect& suspect : blame.suspects)
      if (std::ranges::any_of(words_, suspect.has))
        suspects_.push_back(suspect);
  }

  void diagnose() {
    if (failed_.kind == CommandKind::Compile)
      diagnose_compile();
    else if (suspects_.empty())
      throw_not_our_flags();
    else if (failed_.kind == CommandKind::Link)
      diagnose_link();
    else
      diagnose_custom_command();
  }

private:
  void diagnose_compile() {
    if (!repeat_without(suspects_).passed)
      throw_not_our_flags();
    if (suspects_.empty() || repeat(words_).passed)
      throw failure(subject_ + " failed, but works when it is repeated by itself",
                    "run the same command again; if it fails again, add --no-parse-cache",
                    error_.evidence);
    for (const Suspect& suspect : suspects_)
      if (suspects_.size() == 1 || repeat_without({suspect}).passed) {
        go_without(suspect);
        return;
      }
    throw_caused_by(suspects_);
  }

  void diagnose_link() {
    const Retry again = repeat(words_);
    if (again.passed) {
      subject_ = "a command after " + subject_;
      rebuild_without(suspects_);
      return;
    }
    for (const Remedy& remedy : remedies()) {
      Strings args = words_;
      append(args, remedy.words);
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
    // Counters and LTO are in the objects too, so only compiling those again can clear them.
    const Suspect* in_objects = find(Suspect::Kind::Lto);
    if (in_objects == nullptr) {
      in_objects = find(Suspect::Kind::Counters);
      const auto recurs = [&](const std::string& line) { return again.complaints.contains(line); };
      if (in_objects == nullptr ||
          std::ranges::any_of(repeat_without(suspects_).complaints, recurs))
        throw_not_our_flags();
    }
    rebuild_without({*in_objects});
  }

  void diagnose_custom_command() {
    targets_ = targets_named_by(failed_.command, *blame_.system.model(blame_.tree));
    if (targets_.empty())
      throw Error(error_);
    rebuild_without(suspects_);
  }

  /// Tries the targets alone, and then all that they are made from.
  void rebuild_without(const std::vector<Suspect>& suspects) {
    if (flags_->stage_words().empty())
      throw_cause_unknown();
    if (rebuild())
      throw failure(subject_ + " failed, but works when it is repeated",
                    "run the same command again; if it fails now and then, the project may lack a "
                    "dependency between two of its rules",
                    error_.evidence);
    for (const Suspect& suspect : suspects)
      if (take_from(targets_, suspect) && rebuild()) {
        go_without(suspect);
        return;
      }
    Strings all;
    blame_.system.model(blame_.tree)->for_each_needed(targets_, [&](const Target& target) {
      all.push_back(target.name);
    });
    const auto take = [&](const Suspect& suspect) { return take_from(all, suspect); };
    if (all.size() > targets_.size() && std::ranges::all_of(suspects, take) && rebuild())
      throw_caused_by(suspects, all);
    throw_not_our_flags();
  }

  [[nodiscard]] std::vector<Remedy> remedies() const {
    const Strings& args = words_;
    std::vector<Remedy> found;
    // Where lld is stricter than the project's own linker.
    if (find(Suspect::Kind::Lto) != nullptr && contains(args, "-fuse-ld=lld"))
      for (const char* flag : {"-Wl,--undefined-version", "-Wl,-z,nostart-stop-gc"})
        found.push_back({{flag}, ", since --lto links with lld, not with the project's linker"});
    if (find(Suspect::Kind::Counters) != nullptr && contains(join(args, " "), "--gc-sections"))
      found.push_back(
          {{"-fuse-ld=lld"}, ", since GNU ld's --gc-sections keeps code that has counters"});
    // The profile runtime needs the C library, which such a link names too early for it.
    if (find(Suspect::Kind::Counters) != nullptr && contains(args, "-lc")) {
      const fs::path clangs = runtime_library({.cc = args.front()}, "profile");
      Strings words{clangs.empty() ? "-lgcov" : clangs.string()};
      std::ranges::copy_if(args, std::back_inserter(words),
                           [](const std::string& word) { return word.starts_with("-l"); });
      found.push_back({words, " last, for the profile runtime"});
    }
    return found;
  }

  void add_to_link(const Remedy& remedy) {
    const std::string cause = subject_ + " needs " + shell_join(remedy.words) + remedy.why;
    if (!flags_->link_last(remedy.words, failed_.target))
      throw failure(cause, "add that to the project's link flags", error_.evidence);
    flags_->keep(cause + "; pgo-build added that");
  }

  void go_without(const Suspect& suspect) {
    const std::string note = fmt::format("{} fails with {}, so \"{}\" is built without", subject_,
                                         describe({suspect}), join(targets_, "\", \""));
    if (std::ranges::find_first_of(targets_, suspect.needed_by) != targets_.end() ||
        contains(workarounds(blame_.tree), note) || !take_from(targets_, suspect))
      throw_caused_by({suspect});
    flags_->keep(note);
  }

  [[noreturn]] void throw_caused_by(const std::vector<Suspect>& causes,
                                    const Strings& targets = {}) const {
    Strings advice;
    for (const Suspect& suspect : causes)
      advice.push_back(suspect.advice);
    Strings evidence = error_.evidence;
    if (!targets.empty())
      evidence.push_back("it works once these targets go without: " + join(targets, ", "));
    throw failure(subject_ + " fails only with " + describe(causes), join(advice, "; or "),
                  evidence);
  }

  [[noreturn]] void throw_not_our_flags() const {
    Strings evidence = error_.evidence;
    if (!suspects_.empty())
      evidence.push_back("it fails without " + describe(suspects_) + " too");
    throw Error(error_.code, error_.what(), error_.fix, evidence);
  }

  [[noreturn]] void throw_cause_unknown() const {
    throw failure(
        error_.what(),
        fmt::format("mend what the output names; if a plain build works, the cause is {}: {}",
                    describe(suspects_), suspects_.back().advice),
        error_.evidence);
  }

  [[nodiscard]] std::string describe(const std::vector<Suspect>& suspects) const {
    Strings parts;
    for (const Suspect& suspect : suspects) {
      Strings flags;
      for (const std::string& word : words_)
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

  Retry repeat_without(const std::vector<Suspect>& suspects) {
    Strings args = words_;
    for (const Suspect& suspect : suspects)
      std::erase_if(args, suspect.has);
    return repeat(args);
  }

  /// Without the build tool's environment, and so without the parse cache.
  Retry repeat(const Strings& args) {
    Retry retry;
    const LineSink listen = [&](std::string_view line) {
      if (is_complaint(line) && retry.complaints.size() < 1000)
        retry.complaints.emplace(line.substr(0, 400));
    };
    retry.passed = run_experiment(
        {.args = args, .cwd = failed_.command.cwd, .env = {{"LC_ALL", "C"}}}, context_, listen);
    context_.out().discard(failed_.output);
    return retry;
  }

  bool take_from(const Strings& targets, const Suspect& suspect) {
    Strings words;
    std::ranges::copy_if(flags_->stage_words(), std::back_inserter(words), suspect.has);
    return suspect.kind == Suspect::Kind::Counters || suspect.kind == Suspect::Kind::Profile
               ? flags_->uninstrument(words, targets)
               : flags_->leave_out(words, targets);
  }

  bool rebuild() {
    Command command = blame_.system.build(blame_.tree, {failed_.target}, blame_.jobs);
    command.env.insert(blame_.env.begin(), blame_.env.end());
    return run_experiment(command, context_);
  }

  const Blame& blame_;
  const FailedCommand& failed_;
  const Error& error_;
  StepContext& context_;
  std::unique_ptr<TargetFlags> flags_;
  Strings words_;   ///< Among them are the suspects' flags.
  Strings targets_; ///< Those that would have to go without.
  std::string subject_ = failed_.describe();
  std::vector<Suspect> suspects_;
};

} // namespace

void Blame::work_around(const FailedCommand& failed, const Error& error,
                        StepContext& context) const {
  Diagnosis(*this, failed, error, context).diagnose();
}

} // namespace pgo_build
