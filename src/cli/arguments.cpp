#include "pgo_build/cli/arguments.hpp"

#include "pgo_build/cli/flags.hpp"
#include "pgo_build/cli/help.hpp"
#include "pgo_build/cli/init.hpp"
#include "pgo_build/support/quote.hpp"
#include "pgo_build/support/version.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace pgo_build {
namespace {

struct Subcommands {
  explicit Subcommands(CLI::App& app) {
    CLI::App& profile =
        *app.add_subcommand("profile", "Merge, show or compare profiles of any kind");
    profile.require_subcommand(1);
    const std::string reader = "Use this clang's llvm-profdata";

    FlagTable merging(add(profile, "merge", "Write the weighted sum of profiles", merge));
    profile.get_subcommand("merge")
        ->add_option_function<Strings>(
            "inputs",
            [this](const Strings& paths) { merge.inputs.assign(paths.begin(), paths.end()); },
            "Files or folders, each of weight 1")
        ->type_name("FILE|DIR");
    merging.list("--weighted-input", "WEIGHT,FILE", merge.weighted_inputs,
                 "An input with a weight");
    merging.value("-o,--output", "OUT", merge.output, "The file to write");
    merging.flag("--text", merge.text, true, "Write the text format");
    merging.value("--compiler", "PATH", merge.compiler, reader);

    FlagTable showing(
        add(profile, "show", "Print a profile's kind, totals and hottest functions", show));
    showing.value("file", "FILE", show.file, "The profile");
    showing.flag("--json", show.json, true, "Print JSON");
    showing.value("--compiler", "PATH", show.compiler, reader);

    FlagTable comparing(
        add(profile, "diff", "Say how alike two profiles are, and where they differ most", diff));
    comparing.value("a", "FILE", diff.a, "A profile");
    comparing.value("b", "FILE", diff.b, "Another of the same kind");
    comparing.flag("--json", diff.json, true, "Print JSON");
    comparing.value("--compiler", "PATH", diff.compiler, reader);

    add(app, "doctor", "Show the tools and modes that work on this machine", doctor);
    FlagTable starting(
        add(app, "init", "Write a pgo-build.json from a project's targets and tests", init));
    add_init_flags(starting, init);
    FlagTable(
        add(app, "unpack", "Write the built-in pipelines and CMake caches into a folder", unpack))
        .value("folder", "DIR", unpack.folder, "Where to write them");
  }

  template <typename Given>
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& help,
                const Given& given) {
    return *parent.add_subcommand(name, help)->callback([this, &given] { chosen = given; });
  }

  MergeArguments merge;
  ShowArguments show;
  DiffArguments diff;
  InitArguments init;
  DoctorArguments doctor;
  UnpackArguments unpack;
  std::optional<Arguments> chosen;
};

[[noreturn]] void refuse_extras(const CLI::App& app) {
  const CLI::App* innermost = &app;
  while (!innermost->get_subcommands().empty())
    innermost = innermost->get_subcommands().front();
  const std::string word = app.remaining(true).front();
  Strings known;
  for (const CLI::Option* option : innermost->get_options())
    if (word.starts_with('-') && option->nonpositional())
      known.push_back(option->get_name());
  for (const CLI::App* command : innermost->get_subcommands(nullptr))
    if (!word.starts_with('-'))
      known.push_back(command->get_name());
  const std::string guess = nearest(word.substr(0, word.find('=')), known);
  throw bad_input("unknown argument " + word,
                  (guess.empty() ? "" : "did you mean " + guess + "? ") + "--help-all lists them");
}

} // namespace

Arguments parse_arguments(const Strings& words) {
  CLI::App app("Turns a CMake project into its fastest build: PGO, LTO and BOLT in one command.",
               "pgo-build");
  app.formatter_fn([](const CLI::App* command, const std::string& name, CLI::AppFormatMode mode) {
    return help_text(*command, name, mode == CLI::AppFormatMode::All);
  });
  app.set_help_flag("-h,--help", "Print the common flags");
  app.set_help_all_flag("--help-all", "Print every flag");
  app.set_version_flag("--version", "pgo-build " + pgo_build_version());
  Subcommands commands(app);
  BuildArguments given{.command = "pgo-build " + shell_join(words)};
  FlagTable flags(app);
  for (const auto add : {add_project_flags, add_llvm_flags, add_pgo_flags, add_bolt_flags,
                         add_measure_flags, add_tune_flags, add_ship_flags, add_running_flags})
    add(flags, given);
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion&) {
    return TextToPrint{app.version() + "\n"};
  } catch (const CLI::CallForHelp&) {
    return TextToPrint{app.help()};
  } catch (const CLI::CallForAllHelp&) {
    return TextToPrint{app.help("", CLI::AppFormatMode::All)};
  } catch (const CLI::ParseError& error) {
    if (!app.remaining(true).empty())
      refuse_extras(app);
    throw bad_input(error.what(), "see pgo-build --help");
  }
  if (app.count("--tune-allow") > 0 && !given.request.tune.enabled)
    throw bad_input("--tune-allow needs --tune", "add --tune");
  given.llvm.has_train_flag = !given.train.empty();
  for (const CLI::Option* option : app.get_options())
    if (app.got_subcommand("init") && option->count() > 0)
      throw bad_input(option->get_name() + " stands in front of init, where it has no effect",
                      "put init first; its --help lists what it takes");
  return commands.chosen.value_or(std::move(given));
}

} // namespace pgo_build
