#include "pgo_build/ship/shipping.hpp"

#include "pgo_build/ship/check.hpp"
#include "pgo_build/ship/check_target.hpp"
#include "pgo_build/ship/package.hpp"
#include "pgo_build/ship/publish.hpp"
#include "pgo_build/ship/rehearsal.hpp"
#include "pgo_build/ship/verify.hpp"

namespace pgo_build {

void find_shipping_tools(const Request& request, Tools& tools) {
  check_package_flags(request.ship);
  if (!request.ship.strip)
    return;
  tools.llvm_strip = find_llvm_binutil("llvm-strip", tools.host.value_or(tools.compiler));
  if (tools.llvm_strip.empty())
    tools.llvm_strip = tools.build_too("llvm-strip");
  if (!tools.llvm_strip.empty())
    return;
  tools.need(request, false, "--strip needs llvm-strip, since GNU strip breaks what BOLT wrote",
             "install it (on Debian, llvm-19)");
  tools.llvm_strip = "llvm-strip";
}

StepId plan_shipping(Plan& plan, const std::vector<Candidate>& candidates,
                     const std::optional<Measurement>& measurement) {
  const Shipment shipment = add_prepare(plan, candidates, measurement);
  const StepId verify = add_verify(plan, shipment);
  StepIds gates{verify};
  for (const Workload& workload : plan.request.pipeline.check)
    gates.push_back(add_check(plan, shipment, workload, verify));
  std::ranges::copy(add_check_targets(plan, shipment, verify), std::back_inserter(gates));
  if (plan.request.ship.rehearse && !plan.trainings.empty())
    gates.push_back(add_rehearsal(plan, shipment, gates));
  StepId publish = add_publish(plan, shipment, gates);
  if (!plan.request.ship.package.empty())
    add_package(plan, shipment, publish);

  const fs::path folder = plan.layout.final_folder();
  plan.closing_lines.emplace_back(publish, "Final install directory: " + folder.string());
  plan.reporters.emplace_back([=](RunReport& report, const Results& results) {
    if (!results.has(publish))
      return;
    report.shipped = shipment.chosen(results).name;
    const Prepared prepared = results[shipment.prepared];
    for (const auto& [name, path] : prepared.products)
      report.artifacts[name] = folder / path;
    report.shipped_sizes = prepared.sizes;
    report.needed_libraries = prepared.needed_libraries;
    report.least_glibc = prepared.least_glibc;
    report.least_cpu = prepared.least_cpu;
  });
  return publish;
}

} // namespace pgo_build
