#include "pgo_build/stages/plan.hpp"

namespace pgo_build {

Plan::Plan(Request asked, Tools found)
    : request(std::move(asked)), tools(std::move(found)), layout{request.out},
      project(request.pipeline.kind == ProjectKind::Llvm ? make_llvm_project(request, tools)
                                                         : make_cmake_project(request, tools)) {
  plan_stored_profiles(*this);
  plan_stored_bolt_profile(*this);
  plan_stage1(*this);
  plan_pgo(*this);
  if (!request.optimized_build)
    return;
  plan_optimized(*this);
  plan_bolt(*this);
  plan_measurement(*this);
  plan_shipping(*this);
}

void Plan::will_write(const fs::path& path) {
  if (path.parent_path() == layout.out)
    append_new(outputs_, {path.filename()});
}

CounterOptions Plan::counter_options() const {
  return {request.pipeline.continuous, request.pipeline.atomic_counters,
          request.pipeline.partial_training};
}

fs::path Plan::published_profile() const {
  if (!request.trains_pgo())
    return request.use_profile;
  return request.profile_output.empty() ? layout.default_profile() : request.profile_output;
}

Strings Plan::with_compiler(Strings needs) const {
  if (tools.builds_stage1)
    needs.emplace_back("stage1.build");
  return needs;
}

std::vector<std::pair<std::string, std::string>> optimized_variants(const Plan& plan) {
  std::vector<std::pair<std::string, std::string>> variants{
      {plan.request.pipeline.pgo == PgoMode::None ? "plain" : "pgo", "final.install"}};
  if (plan.tools.bolt_mode != BoltMode::Off)
    variants.emplace_back("bolt", "bolt.optimize");
  return variants;
}

} // namespace pgo_build
