// Feeds any bytes to the profile parsers. They may refuse, but a sum must be its own sum.
#include "pgo_build/profile/instrumentation_text.hpp"

#include <cstdlib>

namespace pgo_build {
namespace {

void read_as_tool_output(std::string_view bytes) {
  InstrumentationTextReader reader;
  reader.on_record = [](InstrumentationRecord& record) {
    const std::uint64_t before = record.counts(true).count;
    record.rename_files({{"a.c", "b.c"}});
    record.sort_values();
    if (record.counts(true).count != before)
      std::abort();
  };
  LineSplitter lines([&](std::string_view line) { reader.add_line(line); });
  lines.feed(bytes);
  lines.finish();
  reader.finish();
}

void read_as_profile(std::string_view bytes) {
  static const TemporaryFolder folder;
  Runner runner;
  const ProfileTools tools{runner}; // Without llvm-profdata, only our own parsers run.
  const fs::path input = folder.path() / "input.gcda";
  const fs::path sum = folder.path() / "sum";
  const fs::path again = folder.path() / "again";
  write_file(input, bytes);
  try {
    show_profile(input, tools, bytes.size() % 2 == 0);
    merge_profiles({{1, input}, {2, input}}, sum, tools);
  } catch (const Error&) {
    return;
  }
  merge_profiles({{1, sum}}, again, tools);
  if (read_file(files_under(sum).at(0)) != read_file(files_under(again).at(0)))
    std::abort();
  fs::remove_all(sum);
  fs::remove_all(again);
}

} // namespace
} // namespace pgo_build

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  pgo_build::read_as_tool_output(bytes);
  pgo_build::read_as_profile(bytes);
  return 0;
}
