#include "pgo_build/ship/prepare.hpp"

#include "pgo_build/support/elf.hpp"
#include "pgo_build/support/version.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

Command strip_command(const fs::path& llvm_strip, const fs::path& file, const fs::path& stripped,
                      const fs::path& root) {
  // `stripped` is relative, since LLVM takes a "%" in an output's path for a random digit.
  // llvm-strip's own default also removes notes, such as those of tracing probes and of BOLT.
  return {.args = {llvm_strip, "--strip-all-gnu", file, "-o", stripped}, .cwd = root};
}

/// Libraries for other processors, such as a toolchain's runtimes, are not loaded here.
void note_what_it_needs(Prepared& prefix) {
  std::set<unsigned> machines;
  for (const auto& [name, path] : prefix.products)
    if (is_elf(prefix.root / path))
      machines.insert(read_elf(prefix.root / path).machine);
  std::set<std::string> needed;
  for (const fs::path& file : loadable_files(prefix.root)) {
    const ElfInfo info = read_elf(file);
    if (!machines.empty() && !machines.contains(info.machine))
      continue;
    needed.insert(info.needed.begin(), info.needed.end());
    prefix.least_glibc = later_version(prefix.least_glibc, info.least_glibc);
  }
  for (const fs::path& file : files_under(prefix.root))
    needed.erase(file.filename());
  prefix.needed_libraries.assign(needed.begin(), needed.end());
}

struct Prepare {
  const Plan& plan;
  fs::path root;
  std::string variant;
  Prefix from;

  [[nodiscard]] Commands preview() const {
    if (!plan.request.ship.strip)
      return {};
    return {strip_command(plan.tools.llvm_strip, "<each program and shared library>",
                          "<its stripped copy>", root)};
  }

  void describe(Inputs& inputs) const {
    inputs.value("the variant to ship", variant);
    inputs.value("--strip", plan.request.ship.strip ? "on" : "off");
    from.describe(inputs);
    if (!least_cpu().empty())
      inputs.value("the processor", least_cpu());
  }

  /// As far as the pipeline asks for one.
  [[nodiscard]] std::string least_cpu() const {
    constexpr std::string_view option = "-march=";
    const StageKind stage = variant == baseline_name ? StageKind::Baseline : StageKind::Optimized;
    std::string cpu;
    for (const std::string& flag : settings_for(plan.request.pipeline, stage).cflags)
      if (flag.starts_with(option))
        cpu = flag.substr(option.size());
    return cpu;
  }

  Outcome<Prepared> run(StepContext& context) const {
    Prepared prefix{from.linked_at(root, context.out()), variant};
    strip_prefix(plan, prefix, context);
    prefix.measure();
    for (const auto& [name, path] : prefix.products)
      prefix.sizes[name] = fs::file_size(root / path);
    note_what_it_needs(prefix);
    prefix.least_cpu = least_cpu();
    return {.result = prefix, .outputs = {root}, .digest = prefix.shape};
  }
};

} // namespace

void strip_prefix(const Plan& plan, const Prefix& prefix, StepContext& context) {
  const bool all = plan.request.ship.strip;
  if (!all && prefix.to_strip.empty())
    return;
  const fs::path llvm_strip =
      all ? plan.tools.llvm_strip : find_llvm_binutil("llvm-strip", plan.tools.compiler);
  const std::string fix = "leave out --strip, or install a newer llvm-strip";
  const fs::path stripped = prefix.root.string() + ".stripped";
  for (const fs::path& file : loadable_files(prefix.root)) {
    const fs::path name = file.lexically_relative(prefix.root);
    if ((!all && std::ranges::count(prefix.to_strip, name) == 0) || read_elf(file).is_debug_file)
      continue;
    if (llvm_strip.empty())
      throw failure("the project strips " + name.string() +
                        ", and only llvm-strip can do that after BOLT",
                    "install llvm-strip, or use --bolt=off");
    context.check(
        strip_command(llvm_strip, file, fs::path("..") / stripped.filename(), prefix.root), fix);
    // Some strips rearrange what BOLT wrote, exit 0, and leave a program that crashes.
    if (hash_loaded_image(stripped) != hash_loaded_image(file))
      throw failure("stripping changed the code or data of " + name.string(), fix);
    fs::permissions(stripped, fs::status(file).permissions());
    fs::rename(stripped, file);
  }
}

void Shipment::wait_for_builds(Step& step, bool uses_their_trees) const {
  for (const Candidate& candidate : candidates) {
    StepIds& waits = uses_their_trees ? step.needs : step.after;
    if (std::ranges::count(waits, candidate.tree.build.name, &StepId::name) == 0)
      waits.push_back(candidate.tree.build);
    if (!candidate.bolt)
      step.after.push_back(*candidate.prefix);
  }
}

Prefix Shipment::before_bolt(const Results& results) const {
  const Candidate& shipped = chosen(results);
  for (const Candidate& candidate : candidates)
    if (shipped.bolt && !candidate.bolt && candidate.tree.name == shipped.tree.name)
      return results[*candidate.prefix];
  return {};
}

const Candidate& Shipment::chosen(const Results& results) const {
  const auto found = std::ranges::find(candidates, results[prepared].variant, &Candidate::name);
  return found == candidates.end() ? candidates.back() : *found;
}

Prefix Shipment::prefix(const Results& results) const {
  Prefix prefix = results[StepRef<Prefix>(prepared)];
  prefix.root = root;
  return prefix;
}

Shipment add_prepare(Plan& plan, const std::vector<Candidate>& candidates,
                     const std::optional<Measurement>& measurement) {
  Shipment shipment{.candidates = candidates, .root = plan.layout.prefix("candidate")};
  std::erase_if(shipment.candidates, [](const Candidate& candidate) { return !candidate.prefix; });
  Step step{"final.prepare"};
  for (const Candidate& candidate : shipment.candidates)
    step.needs.push_back(*candidate.prefix);
  if (contains(plan.tools.to_build, "llvm-strip"))
    step.needs = plan.with_compiler(step.needs);
  if (measurement) {
    step.after = measurement->gates;
    step.after.push_back(measurement->choice);
  }
  shipment.prepared = plan.graph.add(step, [=, &plan](const Results& results) {
    const std::string chosen = measurement ? results[measurement->choice].chosen : "";
    Prepare prepare{plan, shipment.root};
    for (const Candidate& candidate : shipment.candidates) {
      if (results.has(*candidate.prefix) && (chosen.empty() || candidate.name == chosen)) {
        prepare.variant = candidate.name;
        prepare.from = results[*candidate.prefix];
      }
    }
    return prepare;
  });
  plan.graph.add(Disposable{{shipment.prepared}, {shipment.root}});
  return shipment;
}

} // namespace pgo_build
