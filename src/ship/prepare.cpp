#include "pgo_build/ship/prepare.hpp"

#include "pgo_build/support/elf.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

struct Prepare {
  std::string variant;
  Prefix from;
  fs::path root;
  fs::path llvm_strip; ///< Empty: do not strip.

  [[nodiscard]] Commands preview() const {
    if (llvm_strip.empty())
      return {};
    return {strip_command("<each program and shared library>", "<its stripped copy>")};
  }

  void describe(Inputs& inputs) const {
    inputs.value("the variant to ship", variant);
    inputs.value("--strip", llvm_strip.empty() ? "off" : "on");
  }

  Outcome<Prepared> run(StepContext& context) const {
    Prepared prefix{from.linked_at(root, context.out()), variant};
    if (!llvm_strip.empty())
      for (const fs::path& file : loadable_files(root))
        strip(file, context);
    prefix.measure();
    return {.result = prefix, .outputs = {root}};
  }

private:
  [[nodiscard]] Command strip_command(const fs::path& file, const fs::path& stripped) const {
    // BOLT's note is what tells that a file must not be BOLTed again.
    return {.args = {llvm_strip, "--keep-section=.note.bolt_info", file, "-o", stripped},
            .cwd = root};
  }

  void strip(const fs::path& file, StepContext& context) const {
    const std::string fix = "leave out --strip, or install a newer llvm-strip";
    const fs::path stripped = root.string() + ".stripped";
    context.check(strip_command(file, stripped), fix);
    // Some strips rearrange what BOLT wrote, exit 0, and leave a program that crashes.
    if (hash_loaded_image(stripped) != hash_loaded_image(file))
      throw failure(
          "stripping changed the code or data of " + file.lexically_relative(root).string(), fix);
    fs::permissions(stripped, fs::status(file).permissions());
    fs::rename(stripped, file);
  }
};

} // namespace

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
    Prepare prepare{.root = shipment.root, .llvm_strip = plan.tools.llvm_strip};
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
