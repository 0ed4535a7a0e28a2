// Any bytes, as a pipeline file, a shell line or a pattern, are accepted or refused with a fix.
#include "pgo_build/pipeline/expectation.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/pipeline/placeholders.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/support/error.hpp"

#include <cstdlib>

namespace pgo_build {
namespace {

template <typename Action> void accept_or_refuse(Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code != ExitCode::BadInput || error.fix.empty())
      std::abort();
  }
}

void try_as_pipeline(const std::string& text) {
  const Strings modes{default_pgo, no_pgo};
  const Pipeline pipeline = read_pipeline(parse_document(text, "fuzz.json", "/base", modes), modes);
  try {
    for (const Workload& workload : pipeline.train)
      uses_of(workload);
  } catch (const Error&) {
    std::abort(); // The parser should have found this fault.
  }
}

} // namespace
} // namespace pgo_build

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pgo_build;
  const std::string text(data, data + size);
  const Placeholders values = {[](const std::string& name) { return name; }, "/a 'b'", "$(", "\n",
                               "2"};
  accept_or_refuse([&] { try_as_pipeline(text); });
  accept_or_refuse([&] { expand_for_shell(text, values); });
  accept_or_refuse([&] { return Expectation(text).matches(text); });
  return 0;
}
