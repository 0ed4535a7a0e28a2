#include "pgo_build/wrapper/jobs.hpp"

#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/support/flag_kinds.hpp"
#include "pgo_build/wrapper/respelling.hpp"
#include "pgo_build/wrapper/stage_flags.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// Stands for the stage's flags in CMake's own commands, so that a build tool sees them change.
constexpr std::string_view flags_stamp = "-DPGO_BUILD_FLAGS=";

/// No step knows when an inner build configures, so its probes are told by their names.
bool is_configure_probe(const std::string& source) {
  const std::string place = (fs::current_path() / source).string();
  return std::ranges::any_of(Strings{"conftest.", "/CompilerId", "/CMakeTmp/", "/CMakeScratch/"},
                             [&](const std::string& part) { return contains(place, part); });
}

bool has_ending_of(const Strings& endings, const std::string& file) {
  return contains(endings, fs::path(file).extension().string());
}

/// Nothing that its flags do not list goes into the object, and it writes no other file.
bool can_be_kept(const Strings& args) {
  return std::ranges::none_of(args, [](const std::string& word) {
    return names_this_processor(word) || word == "-include-pch" || word.ends_with("coverage");
  });
}

class JobMaker {
public:
  JobMaker(const WrapperCall& call, const Journal& journal)
      : call_(call), journal_(journal), flags_(call), command_(call.command) {
    std::erase_if(command_, [](const std::string& word) { return word.starts_with(flags_stamp); });
    if (flags_.builds_afresh())
      command_ = with_relative_paths(command_, here_, journal);
    shape_ = shape_of_command(command_);
  }

  std::vector<Job> jobs() {
    if (flags_.settings().has("configuring"))
      return {unlisted({})};
    if (call_.is_external)
      return jobs_of_inner_build();
    // CMake gives one source, of any name, after -c.
    const auto flag = std::ranges::find(command_, "-c");
    if (shape_.action != CommandShape::Action::Link && command_.end() - flag > 1)
      return {compile(command_, flag[1], shape_.output)};
    return {shape_.output.empty() ? unlisted({}) : link(command_)};
  }

private:
  std::vector<Job> jobs_of_inner_build() {
    using enum CommandShape::Action;
    // A profile names a static function after its file, which must be the same in every stage.
    for (const std::size_t place : shape_.sources)
      if (const fs::path source = command_[place];
          source.is_absolute() && journal_.shortened(source).is_relative())
        command_[place] = fs::proximate(source);
    const bool has_sources = !shape_.sources.empty();
    if (shape_.action == Other)
      return {unlisted({})};
    // What a probe links may need an instrumented library.
    if (is_configure_probe(has_sources ? command_[shape_.sources.back()] : "") ||
        shape_.output.starts_with("/dev/"))
      return {unlisted(shape_.action == Link ? link(command_).entry.added : Strings())};
    const std::string only_input =
        !has_sources && shape_.other_inputs.size() == 1 ? command_[shape_.other_inputs[0]] : "";
    if (shape_.action == Compile && has_ending_of({".s", ".S", ".sx"}, only_input))
      return {assemble(only_input)};
    if (shape_.action == Check || has_ending_of({".h", ".hh", ".hpp", ".hxx"}, only_input) ||
        (shape_.action == Compile && (!has_sources || !shape_.other_inputs.empty())))
      return {unlisted(flags_.for_compile())};
    if (shape_.action == Link && shape_.names_language) {
      Strings added = has_sources ? flags_.for_compile() : Strings();
      append(added, {"-x", "none"});
      append(added, link(command_).entry.added);
      return {unlisted(added)};
    }
    if (shape_.action == Compile && shape_.sources.size() == 1 && !shape_.output.empty())
      return {compile(command_, command_[shape_.sources.front()], shape_.output)};
    return one_for_each_source();
  }

  [[nodiscard]] std::vector<Job> one_for_each_source() const {
    const bool links = shape_.action == CommandShape::Action::Link;
    const std::string program = shape_.output.empty() ? "a.out" : shape_.output;
    const Strings quiet = links && !shape_.sources.empty() && !call_.is_plain
                              ? Strings{"-Qunused-arguments"}
                              : Strings();
    std::vector<Job> jobs;
    Strings objects;
    Strings linking = command_;
    for (const std::size_t place : shape_.sources) {
      const std::string stem = fs::path(command_[place]).stem();
      std::string object = (links ? program + "-" : "") + stem + ".o";
      if (links && contains(objects, object))
        object.insert(object.size() - 2, "-" + std::to_string(objects.size()));
      Strings args = options_for_compiling();
      append(args, quiet);
      append(args, {"-o", object, "-c", command_[place]});
      jobs.push_back(compile(args, command_[place], object));
      linking[place] = objects.emplace_back(object);
    }
    append(linking, quiet);
    if (links)
      jobs.push_back(link(linking));
    return jobs;
  }

  /// The command without its files, its output and its options for the linker.
  [[nodiscard]] Strings options_for_compiling() const {
    Strings args{command_.front()};
    for (std::size_t i = 1; i < command_.size(); ++i) {
      const std::string& word = command_[i];
      const bool is_input = std::ranges::count(shape_.other_inputs, i) > 0 ||
                            std::ranges::count(shape_.sources, i) > 0;
      if (word == "-o" || word == "-l" || word == "-Xlinker")
        ++i;
      else if (!is_input && word != "-c" && !word.starts_with("-o") && !word.starts_with("-l") &&
               !word.starts_with("-Wl,"))
        args.push_back(word);
    }
    return args;
  }

  [[nodiscard]] Job job_for(Strings args, const std::string& output, Strings added) const {
    Job job{.entry = {.is_external = call_.is_external,
                      .target = call_.target,
                      .directory = here_,
                      .output = output.empty() ? "" : journal_.respelled(here_ / output),
                      .launcher = call_.launcher,
                      .args = std::move(args),
                      .added = std::move(added)}};
    if (!shape_.depfile.empty() && !call_.is_external) // An inner build tracks its own inputs.
      job.depfile = here_ / shape_.depfile;
    return job;
  }

  [[nodiscard]] Job unlisted(const Strings& added) const {
    Job job = job_for(command_, "", added);
    job.entry.launcher.clear();
    append(job.entry.args, added);
    return job;
  }

  [[nodiscard]] Job assemble(const std::string& source) const {
    const fs::path object = fs::path(source).filename().replace_extension(".o");
    Job job = job_for(command_, shape_.output.empty() ? object.string() : shape_.output, {});
    job.entry.source = journal_.respelled(here_ / source);
    return job;
  }

  [[nodiscard]] Job compile(const Strings& args, const std::string& source,
                            const std::string& object) const {
    const fs::path file = journal_.respelled(here_ / source);
    Job job = job_for(args, object, flags_.for_compile(file));
    job.entry.source = file;
    job.has_more_outputs = std::ranges::any_of(args, [](const std::string& word) {
      return word.starts_with("-fmodule") || word.ends_with(".modmap");
    });
    if (flags_.builds_afresh() && !job.has_more_outputs) {
      const ListingCompile listing =
          listing_its_inputs(args, object, journal_.depfile_of(job.entry.output));
      job.entry.args = listing.args;
      job.depfile = here_ / listing.depfile;
      job.compiler = can_be_kept(args) ? flags_.settings().text("compiler") : "";
    }
    append(job.entry.args, job.entry.added);
    return job;
  }

  /// Where the stage's link flags go.
  [[nodiscard]] std::ptrdiff_t place_in_link(const Strings& args) const {
    if (!call_.is_external && shape_.first_input != 0)
      return static_cast<std::ptrdiff_t>(shape_.first_input);
    // libtool names the C library itself, and after it the objects that must come last.
    return contains(args, "-nostdlib") ? std::ranges::find(args, "-lc") - args.begin()
                                       : std::ssize(args);
  }

  [[nodiscard]] Job link(const Strings& args) const {
    Job job = job_for(args, shape_.output, {});
    JournalEntry& entry = job.entry;
    entry.kind = JobKind::Link;
    if (call_.is_external) // Its launcher is for compiles.
      entry.launcher.clear();
    const Strings own = with_response_files_expanded(args);
    const bool afresh = flags_.builds_afresh();
    LinkFlags flags =
        flags_.for_link(own, afresh ? entry.output.filename().string() : call_.target);
    if (call_.is_external && call_.is_plain && contains(args, "-nostdlib") &&
        contains(flags.first, "-fprofile-generate"))
      flags.first.emplace_back("-lgcov");
    entry.args.insert(entry.args.begin() + place_in_link(args), flags.first.begin(),
                      flags.first.end());
    append(entry.args, flags.last);
    entry.added = std::move(flags.first);
    append(entry.added, flags.last);
    if (afresh) {
      const Strings run_path = run_path_flags(own, here_, entry.output, journal_);
      entry.args.insert(entry.args.begin() + 1, run_path.begin(), run_path.end());
      job.slots =
          static_cast<unsigned>(parse_unsigned(flags_.settings().text("link_jobs")).value_or(0));
    }
    // Build tools do not track a library from outside.
    if (job.depfile.empty() && (afresh || !call_.is_external) &&
        flags_.settings().has("lists_link_inputs") &&
        !contains(join(own, " "), "--dependency-file")) {
      job.depfile = journal_.depfile_of(entry.output);
      append(entry.args, {"-Xlinker", "--dependency-file=" + job.depfile.string()});
    }
    return job;
  }

  const WrapperCall& call_;
  const Journal& journal_;
  const fs::path here_ = journal_.respelled(fs::current_path());
  StageFlags flags_;
  Strings command_;
  CommandShape shape_;
};

} // namespace

std::vector<Job> jobs_for(const WrapperCall& call, const Journal& journal) {
  return JobMaker(call, journal).jobs();
}

} // namespace pgo_build
