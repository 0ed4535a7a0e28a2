#include "pgo_build/project/plain_project.hpp"

#include "pgo_build/buildsys/kinds.hpp"

namespace pgo_build {
namespace {

class PlainProject final : public Project {
public:
  PlainProject(const Request& request, const Tools& tools)
      : request_(request), system_(make_build_system(request, tools)) {}

  [[nodiscard]] const BuildSystem& build_system() const override { return *system_; }

  [[nodiscard]] Strings targets(const StageSpec& stage) const override {
    Strings names = request_.pipeline.targets;
    append_new(names, request_.pipeline.helpers);
    append_new(names, settings_for(request_.pipeline, stage.kind).targets);
    return names;
  }

  [[nodiscard]] std::optional<Strings> install_targets() const override {
    return request_.pipeline.install;
  }
  [[nodiscard]] Strings products() const override { return request_.pipeline.targets; }
  [[nodiscard]] std::vector<Workload> training() const override { return request_.pipeline.train; }

  void complete(Variant& variant) const override {
    CmakeInvocation& invocation = variant.compiles_with;
    invocation.generator = request_.generator;
    invocation.add_flag("CMAKE_BUILD_TYPE",
                        request_.project.debug_info_in_training ? "RelWithDebInfo" : "Release");
    forbid_launchers(invocation);
    for (const std::string& name : request_.pipeline.targets) {
      const auto built = variant.built.targets.find(name);
      if (variant.files.contains(name) &&
          (built == variant.built.targets.end() || built->second.type == TargetKind::Program)) {
        invocation.add_default("CMAKE_C_COMPILER", variant.files[name]);
        invocation.add_default("CMAKE_CXX_COMPILER", variant.files[name]);
      }
    }
  }

private:
  const Request& request_;
  std::unique_ptr<BuildSystem> system_;
};

} // namespace

std::unique_ptr<Project> make_plain_project(const Request& request, const Tools& tools) {
  return std::make_unique<PlainProject>(request, tools);
}

} // namespace pgo_build
