#include "pgo_build/plan/plan.hpp"

#include "pgo_build/plan/validate.hpp"

namespace pgo_build {

Plan::Plan(Request asked, Tools found, const ProjectMaker& make_project)
    : request(std::move(asked)), tools(std::move(found)), layout{request.out, request.cache_dir},
      project(make_project(request, tools)) {}

void Plan::will_write(const fs::path& path) {
  for (const fs::path& input : {request.source, installed_compiler().cc})
    if (is_within(input, path))
      throw bad_input("this run writes " + path.string() +
                          ", which holds its source or its compiler",
                      "choose another --out-dir", {"it holds: " + input.string()});
  if (path.parent_path() == layout.out)
    append_new(outputs_, {path.filename()});
}

void Plan::will_build_in(const fs::path& tree) {
  will_write(tree);
  if (tree.parent_path() == layout.out)
    append_new(trees_, {tree.filename()});
}

Paths Plan::inputs() const {
  Paths paths = inputs_of(request);
  paths.insert(paths.end(), {installed_compiler().cc, installed_compiler().cxx});
  return paths;
}

StepIds Plan::with_compiler(StepIds needs) const {
  if (compiler_tree)
    needs.push_back(compiler_tree->build);
  return needs;
}

} // namespace pgo_build
