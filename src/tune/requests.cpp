#include "pgo_build/tune/requests.hpp"

#include "pgo_build/build/build_system.hpp"
#include "pgo_build/journal/journal.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/project/program_links.hpp"
#include "pgo_build/recipe/reading.hpp"
#include "pgo_build/toolchain/versions.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

std::string usual_opt_level(const fs::path& tree) {
  std::map<std::string, std::size_t> counts{{"-O3", 0}};
  for (const JournalEntry& entry : Journal(tree).compiles()) {
    const auto last = std::find_if(entry.args.rbegin(), entry.args.rend(),
                                   [](const std::string& arg) { return arg.starts_with("-O"); });
    ++counts[last == entry.args.rend() ? "-O0" : *last];
  }
  if (counts.contains(fast_math_level))
    return fast_math_level;
  return std::ranges::max_element(counts, {}, [](const auto& level) { return level.second; })
      ->first;
}

/// The newest of each family. Another release costs as much to try, and seldom differs by much.
std::map<std::string, fs::path> installed_compilers() {
  Paths drivers = installed_llvm_tools("clang");
  drivers.push_back(find_program("gcc"));
  for (int version = 8; version < 30; ++version)
    drivers.push_back(find_program("gcc-" + std::to_string(version)));
  std::erase(drivers, fs::path());
  std::map<CompilerFamily, Toolchain> newest;
  for (const fs::path& driver : drivers) {
    try {
      const Toolchain found = probe_toolchain(driver);
      if (!is_too_old(found.is_clang() ? "clang" : "gcc", found.version) &&
          (!found.is_clang() || !runtime_library(found, "profile").empty()) &&
          found.major() > newest[found.family].major())
        newest[found.family] = found;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): one that does not run is not a choice.
    }
  }
  std::map<std::string, fs::path> compilers;
  for (const auto& [family, toolchain] : newest)
    compilers.emplace(toolchain.name(), toolchain.cc);
  return compilers;
}

/// The compile and link flags that the user gave, by any route.
Strings users_flags(const Plan& plan, const OwnChoices& own) {
  const ProjectSettings settings = settings_for(plan.request.pipeline, StageKind::Optimized);
  Strings flags = settings.cflags;
  append(flags, settings.ldflags);
  append(flags, own.flags);
  for (const char* variable : {"CFLAGS", "CXXFLAGS", "LDFLAGS"})
    append(flags, split(environment(variable), ' '));
  return flags;
}

} // namespace

BaselineFacts look_at_baseline(const Plan& plan, const Tree& tree, const Results& results) {
  BaselineFacts all{usual_opt_level(tree.path)};
  for (const JournalEntry& entry : Journal(tree.path).compiles())
    all.names_processor = all.names_processor || contains(join(entry.args, " "), " -march=");
  for (const auto& [name, one] :
       survey_programs(results[tree.build], plan.project->products(), plan.tools.compiler)) {
    all.takes_allocator = all.takes_allocator || one.own_allocator.empty();
    all.is_pie = all.is_pie || one.is_pie;
    all.can_link_cxx_statically =
        all.can_link_cxx_statically || (one.loads_cxx && one.other_cxx_user.empty());
  }
  return all;
}

Requests::Requests(const Plan& asked) : asked_(asked), request_(asked.request) {
  request_.measure.ship = ShipRule::Best;
  // A BOLT that fails drops its candidate, and one that is missing and may be is not tried.
  if (std::exchange(request_.bolt.optional, false) && request_.pipeline.bolt != BoltMode::Off &&
      asked.tools.bolt_mode == BoltMode::Off) {
    request_.document.keys["bolt"] = to_string(BoltMode::Off);
    request_ = with_document(request_, request_.document);
  }
  const OwnChoices own = asked.build_system().own_choices();
  subject_ = {.document = request_.document,
              .compiler = asked.tools.compiler.name(),
              .flags = users_flags(asked, own),
              .default_lto = to_string(default_lto_of(request_.pipeline.pgo)),
              .sets_ipo = own.sets_lto,
              .is_release = own.is_release};
  // A stored profile fits one compiler, and a toolchain file names one.
  if (request_.pgo.use_profile.empty() && request_.pipeline.toolchain.empty() &&
      !asked.tools.compiler.cross)
    subject_.other_compilers = installed_compilers();
  subject_.other_compilers.erase(subject_.compiler);
}

SearchSpace Requests::space(const BaselineFacts& facts) const {
  TuneSubject subject = subject_;
  subject.baseline = facts;
  return {tune_options(subject), request_.pipeline.tune_allow};
}

Request Requests::for_baseline() const {
  Document document = request_.document;
  if (!space({}).stated.contains("lto") && !asked_.tools.compiler.lld.empty())
    document.keys["lto"] = to_string(LtoMode::Thin);
  return with_document(request_, document);
}

Request Requests::for_candidate(const BuildSettings& settings, const SearchSpace& space) const {
  Request request = with_document(request_, space.patched(request_.document, settings));
  if (!request.uses_pgo()) {
    request.pgo.export_folder.clear();
    request.pgo.min_applied.reset();
  }
  return request;
}

Request Requests::like_baseline() const {
  const SearchSpace plain = space({});
  const Request request = for_candidate(plain.release, plain);
  Document document = request.document;
  if (document.has("stages")) {
    Keys& stages = document.keys["stages"];
    const Keys of_baseline = stages.value("baseline", Keys::object());
    stages["optimized"] = of_baseline;
  }
  return with_document(request, document);
}

std::string Requests::identity() const {
  const SearchSpace all = space({});
  Strings candidates;
  for (const Change& change : all.changes())
    candidates.push_back(change.name);
  return to_text(Json{pipeline_file(request_), all.release, all.stated, candidates,
                      request_.pgo.use_profile, request_.measure.times_training});
}

std::string Requests::pipeline_file(const Request& request) const {
  Document document{{{"version", 1}, {"base", request.document.base.string()}}};
  document.keys.update(request.document.keys);
  document.keys.erase("$schema");
  document.keys["source"] = request.source.string();
  document.keys.emplace("compiler", asked_.tools.compiler.cc.string());
  return document.text();
}

} // namespace pgo_build
