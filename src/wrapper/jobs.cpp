#include "pgo_build/wrapper/jobs.hpp"

#include "pgo_build/parse_cache/compile.hpp"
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

class JobMaker {
public:
  JobMaker(const WrapperCall& call, const Journal& journal)
      : call_(call), journal_(journal), flags_(call), command_(call.command) {
    std::erase_if(command_, [](const std::string& word) { return word.starts_with(flags_stamp); });
    shape_ = shape_of_command(command_);
  }

  std::vector<Job> jobs() {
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
    if (shape_.action == Other || (shape_.action != Link && !has_sources))
      return {unlisted({})};
    // What a probe links may need an instrumented library.
    if (is_configure_probe(has_sources ? command_[shape_.sources.back()] : ""))
      return {unlisted(shape_.action == Link ? link(command_).entry.added : Strings())};
    if (shape_.action == Check || (shape_.action == Compile && !shape_.other_inputs.empty()))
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
    const fs::path here = journal_.respelled(fs::current_path());
    Job job{.entry = {.is_external = call_.is_external,
                      .target = call_.target,
                      .directory = here,
                      .output = output.empty() ? "" : journal_.respelled(here / output),
                      .launcher = call_.launcher,
                      .args = std::move(args),
                      .added = std::move(added)}};
    if (!shape_.depfile.empty())
      job.depfile = here / shape_.depfile;
    return job;
  }

  [[nodiscard]] Job unlisted(const Strings& added) const {
    Job job = job_for(command_, "", added);
    job.entry.launcher.clear();
    append(job.entry.args, added);
    return job;
  }

  [[nodiscard]] Job compile(const Strings& args, const std::string& source,
                            const std::string& object) const {
    Job job = job_for(args, object, flags_.for_compile());
    job.entry.source = journal_.respelled(job.entry.directory / source);
    job.has_more_outputs = std::ranges::any_of(args, [](const std::string& word) {
      return word.starts_with("-fmodule") || word.ends_with(".modmap");
    });
    append(job.entry.args, job.entry.added);
    return job;
  }

  [[nodiscard]] Job link(const Strings& args) const {
    Job job = job_for(args, shape_.output, {});
    JournalEntry& entry = job.entry;
    entry.kind = JobKind::Link;
    if (call_.is_external) // Its launcher is for compiles.
      entry.launcher.clear();
    LinkFlags flags = flags_.for_link(with_response_files_expanded(args));
    const bool goes_last = call_.is_external || shape_.first_input == 0;
    const auto place = static_cast<std::ptrdiff_t>(goes_last ? args.size() : shape_.first_input);
    entry.args.insert(entry.args.begin() + place, flags.first.begin(), flags.first.end());
    append(entry.args, flags.last);
    entry.added = std::move(flags.first);
    append(entry.added, flags.last);
    // Build tools do not track a library from outside.
    if (job.depfile.empty() && !call_.is_external && flags_.lists_link_inputs()) {
      job.depfile = journal_.depfile_of(entry.output);
      append(entry.args, {"-Xlinker", "--dependency-file=" + job.depfile.string()});
    }
    return job;
  }

  const WrapperCall& call_;
  const Journal& journal_;
  StageFlags flags_;
  Strings command_;
  CommandShape shape_;
};

} // namespace

std::vector<Job> jobs_for(const WrapperCall& call, const Journal& journal) {
  return JobMaker(call, journal).jobs();
}

} // namespace pgo_build
