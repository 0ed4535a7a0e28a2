#include "pgo_build/recipe/reading.hpp"

#include "pgo_build/measure/measurement.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/project/llvm/benchmarks.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

void expand_source(ProjectSettings& settings, const fs::path& source) {
  const auto expand = [&](std::string& text) {
    text = replace_all(text, "${source}", source.string());
  };
  for (Strings* words :
       {&settings.cflags, &settings.ldflags, &settings.configure_args, &settings.build_args})
    std::ranges::for_each(*words, expand);
  for (auto& [key, value] : settings.defines)
    expand(value);
}

} // namespace

void complete_pipeline(Request& request) {
  Pipeline& pipeline = request.pipeline;
  expand_source(pipeline.settings, request.source);
  for (auto& [stage, settings] : pipeline.stages)
    expand_source(settings, request.source);
  if (pipeline.lto == LtoMode::Project)
    pipeline.lto = default_lto_of(pipeline.pgo);
  apply_measure_flag(request);
  if (pipeline.kind == ProjectKind::Llvm)
    time_against_stage1(request);
}

Request with_document(Request request, Document document) {
  request.pipeline = read_pipeline(document, pgo_mode_names());
  request.document = std::move(document);
  complete_pipeline(request);
  return request;
}

} // namespace pgo_build
