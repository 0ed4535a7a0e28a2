#include "pgo_build/cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>

namespace pgo_build {
namespace {

/// Declares the flags of one command, under the heading of `group`.
class FlagTable {
public:
  explicit FlagTable(CLI::App& app) : app_(app) {}

  void add(const std::string& name, const std::string& kind, const std::string& help,
           const std::function<void(const std::string&)>& take) {
    const auto take_each = [name, take](const Strings& values) {
      for (const std::string& value : values) {
        if (value.empty())
          throw bad_input(name + " was given an empty value", "give it one, or leave it out");
        take(value);
      }
      return true;
    };
    app_.add_option(name, CLI::callback_t(take_each), help)
        ->type_name(kind)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(group);
  }

  /// The last value wins.
  template <typename Text>
  void value(const std::string& name, const std::string& kind, Text& place,
             const std::string& help) {
    add(name, kind, help, [&place](const std::string& value) { place = value; });
  }

  void list(const std::string& name, const std::string& kind, Strings& place,
            const std::string& help) {
    add(name, kind, help + " (repeatable)",
        [&place](const std::string& value) { place.push_back(value); });
  }

  void choice(const std::string& name, const Strings& choices, std::string& place,
              const std::string& help) {
    add(name, join(choices, "|"), help, [name, choices, &place](const std::string& value) {
      place = to_lower(value);
      if (!contains(choices, place))
        throw bad_input(name + " cannot be \"" + value + "\"",
                        "choose from " + join(choices, ", "));
    });
  }

  void number(const std::string& name, const std::string& kind, const std::string& help,
              const std::function<void(double)>& take) {
    add(name, kind, help, [name, take](const std::string& value) {
      char* end = nullptr;
      const double number = std::strtod(value.c_str(), &end);
      if (*end != '\0' || !std::isfinite(number) || number <= 0 || number > 1e6)
        throw bad_input(name + " cannot be \"" + value + "\"",
                        "give a number above 0, up to a million");
      take(number);
    });
  }

  void action(const std::string& name, const std::string& help, const std::function<void()>& take) {
    app_.add_flag_callback(name, take, help)->group(group);
  }

  template <typename Value>
  void flag(const std::string& name, Value& place, Value value, const std::string& help) {
    action(name, help, [&place, value] { place = value; });
  }

  std::string group = "Options";

private:
  CLI::App& app_;
};

void add_source_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "What to build";
  flags.value("--pipeline", "FILE|NAME", given.pipeline,
              "A pipeline file, or llvm or llvm-benchmark");
  flags.value("--source-dir", "DIR", given.source_dir, "The project; default: the current folder");
  flags.value("--out-dir", "DIR", request.out, "Default: out, inside the source folder");
  flags.list("--target", "T", given.targets, "A target to optimize and ship");
  flags.list("--helper", "T", given.helpers, "A target that workloads run, but is not shipped");
  flags.list("--train", "CMD", given.train, "A shell line to train with; ${target:T} is T's file");
  flags.value("--compiler", "PATH", request.compiler, "The C compiler; for LLVM, stage1's");
  flags.list("--cmake-extra-arg", "NAME=VALUE", given.cmake_extra_args, "A CMake definition");
  flags.flag("--use-make", given.use_make, true, "Build with make, not ninja");

  flags.group = "LLVM";
  flags.value("--llvm-dir", "DIR", given.llvm_dir, "An LLVM checkout, or its llvm/ folder");
  flags.value("--stage1-dir", "DIR", request.stage1_dir,
              "Skip stage1, and use this tree or prefix");
  flags.choice("--training", {"standard", "full"}, given.training, "How much to train with");
  flags.flag("--plain-link", request.plain_link, true,
             "Link the toolchain as LLVM does: position-independent, with the usual heap");
  flags.flag("--use-debug-info-in-benchmark", request.debug_info_in_training, true,
             "Make the training build RelWithDebInfo");
  flags.list("--bolt-projects", "LIST", request.bolt_projects, "Projects of BOLT's training build");
  flags.list("--bolt-targets", "LIST", request.bolt_targets, "Targets of BOLT's training build");
  flags.list("--bolt-cmake-arg", "NAME=VALUE", given.bolt_cmake_args,
             "A definition for that build");
}

void add_optimization_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "PGO and LTO";
  flags.choice("--pgo", {"ir", "cs", "sample", "contextual", "none"}, given.pgo, "Default: ir");
  flags.choice("--lto", {"thin", "full", "off"}, given.lto, "Default: whatever the project does");
  flags.value("--profile-output", "FILE", request.profile_output, "Default: OUT/pgo_profile.prof");
  flags.value("--use-profile", "FILE", request.use_profile,
              "Build from this profile; do not train");
  flags.flag("--no-optimized-build", request.optimized_build, false, "Stop after the merge");

  flags.group = "BOLT";
  flags.choice("--bolt", {"instrument", "perf", "lbr", "auto", "off"}, given.bolt, "Default: off");
  flags.list("--bolt-arg", "ARG", given.bolt_args, "For the optimizing call; replaces a default");
  flags.list("--bolt-instrument-arg", "ARG", given.bolt_instrument_args,
             "For the instrumenting call");
  flags.list("--bolt-product", "T", request.bolt_products, "Rewrite only these targets");
  flags.value("--llvm-bolt", "PATH", request.llvm_bolt,
              "Default: beside the compiler, or installed");
  flags.flag("--bolt-optional", request.bolt_optional, true,
             "If BOLT fails, ship the build before it");
  flags.value("--use-bolt-profile", "DIR", request.use_bolt_profile, "Use a stored bolt_profile/");
}

void add_shipping_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "Measuring and shipping";
  flags.list("--benchmark", "CMD", given.benchmark, "A shell line to time in every variant");
  flags.number("--benchmark-time", "SECONDS", "The budget for timing; default: 60",
               [&request](double seconds) { request.benchmark_seconds = seconds; });
  flags.number("--min-speedup", "X", "Exit 3 unless the interval's lower end reaches X",
               [&request](double ratio) { request.min_speedup = ratio; });
  flags.choice("--ship", {"last", "best"}, given.ship, "Default: last, the variant asked for");
  flags.flag("--strip", request.strip, true, "Strip what is shipped");
  flags.value("--package", "FILE", request.package,
              "Archive final/ as .tar.zst, .tar.xz or .tar.gz");
}

void add_running_flags(FlagTable& flags, BuildArguments& given) {
  Request& request = given.request;
  flags.group = "Running";
  flags.add("-j,--jobs", "N", "Bounds builds, LTO and BOLT; default: the cores",
            [&request](const std::string& value) {
              const std::uint64_t jobs = parse_unsigned(value).value_or(0);
              if (jobs == 0 || jobs > 100000)
                throw bad_input("-j cannot be \"" + value + "\"",
                                "give a whole number from 1 to 100000");
              request.jobs = static_cast<unsigned>(jobs);
              request.jobs_given = true;
            });
  flags.value("--launcher", "CMD", given.launcher, "ccache, sccache, distcc or the like");
  flags.flag("--no-parse-cache", request.parse_cache, false, "Compile every stage from source");
  flags.flag("--low-disk", given.low_disk, true, "Delete each tree once nothing needs it");
  flags.value("--until", "STEP", given.until, "Stop after this step");
  flags.list("--rerun", "STEP", given.rerun, "Run this step even if it is current");
  flags.flag("--fresh", given.fresh, true, "Start over");
  flags.flag("--dry-run", request.dry_run, true, "Print the commands, and touch nothing");
  flags.flag("--graph", given.graph, true, "Print the steps as Graphviz DOT, and run nothing");
  flags.flag("-v,--verbose", given.verbosity, Verbosity::Verbose, "Show commands and their output");
  flags.flag("-q,--quiet", given.verbosity, Verbosity::Quiet, "Show only warnings and errors");
}

struct Subcommands {
  explicit Subcommands(CLI::App& app) {
    CLI::App& profile = *app.add_subcommand("profile", "Merge or show profiles of any kind");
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

    add(app, "doctor", "Show the tools and modes that work on this machine", doctor);
    FlagTable starting(
        add(app, "init", "Write a pgo-build.json from a project's targets and tests", init));
    starting.value("--source-dir", "DIR", init.source_dir,
                   "The project; default: the current folder");
    starting.flag("--force", init.force, true, "Replace an existing pgo-build.json");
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
  const std::string guess = word.starts_with("-D") ? "--cmake-extra-arg " + word
                                                   : nearest(word.substr(0, word.find('=')), known);
  throw bad_input("unknown argument " + word,
                  (guess.empty() ? "" : "did you mean " + guess + "? ") + "--help lists them all");
}

} // namespace

Arguments parse_arguments(const Strings& words) {
  CLI::App app("Turns a CMake project into its fastest build: PGO, LTO and BOLT in one command.",
               "pgo-build");
  app.get_formatter()->column_width(38);
  app.set_version_flag("--version", "pgo-build " PGO_BUILD_VERSION);
  Subcommands commands(app);
  BuildArguments given;
  FlagTable flags(app);
  add_source_flags(flags, given);
  add_optimization_flags(flags, given);
  add_shipping_flags(flags, given);
  add_running_flags(flags, given);
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion&) {
    return TextToPrint{app.version() + "\n"};
  } catch (const CLI::CallForHelp&) {
    return TextToPrint{app.help()};
  } catch (const CLI::ParseError& error) {
    if (!app.remaining(true).empty())
      refuse_extras(app);
    throw bad_input(error.what(), "see pgo-build --help");
  }
  return commands.chosen.value_or(std::move(given));
}

} // namespace pgo_build
