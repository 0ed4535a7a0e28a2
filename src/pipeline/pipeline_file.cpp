#include "pgo_build/pipeline/pipeline_file.hpp"

#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/support/embedded.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr std::size_t max_pipeline_mebibytes = 4;

void check_pipeline_size(std::uintmax_t bytes, const std::string& origin) {
  if (bytes > max_pipeline_mebibytes << 20U)
    throw bad_input(fmt::format("{}: {} bytes are more than a pipeline file's limit of {} MiB",
                                origin, bytes, max_pipeline_mebibytes),
                    "keep data in files of its own, and name those in the workloads");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as max_json_depth.
Keys keys_of(const JsonNode& node, bool is_definition) {
  // A definition is passed as written: version 3.10 is not 3.1.
  if (node.type == JsonType::String || (node.type == JsonType::Number && is_definition))
    return node.text;
  if (node.type != JsonType::List && node.type != JsonType::Object)
    return Keys::parse(node.text);
  Keys keys = node.type == JsonType::List ? Keys::array() : Keys::object();
  for (const JsonNode& child : node.children) {
    if (node.type == JsonType::List)
      keys.push_back(keys_of(child, false));
    else // Not by operator[], which would search the members each time.
      keys.get_ref<Keys::object_t&>().emplace_back(child.key,
                                                   keys_of(child, node.key == "defines"));
  }
  return keys;
}

} // namespace

Document parse_document(std::string_view text, const std::string& origin, const fs::path& folder,
                        const Strings& pgo_modes) {
  check_pipeline_size(text.size(), origin);
  const JsonSource source = {text, origin};
  const JsonNode root = parse_located_json(source);
  const Pipeline checked = read_pipeline(Field(source, root), folder, pgo_modes);
  Document document{keys_of(root, false), checked.base};
  document.keys.erase("base");
  return document;
}

Document load_document(const fs::path& file, const Strings& pgo_modes) {
  const std::string origin = file.string();
  std::string text;
  try {
    // Opening a FIFO blocks, and a device may never end.
    if (fs::exists(file) && !fs::is_regular_file(file))
      throw bad_input(origin + " is not a regular file",
                      "name a pipeline file: a folder, a pipe or a device will not do");
    check_pipeline_size(fs::file_size(file), origin);
    text = read_file(file);
  } catch (const fs::filesystem_error& error) {
    throw bad_input("cannot read " + origin + ": " + error.code().message(),
                    "check the path, or write a pipeline file with `pgo-build init`");
  } catch (const Error& error) {
    throw bad_input(error.what(), error.fix.empty() ? "check the file's permissions" : error.fix);
  }
  return parse_document(text, origin, real_path(fs::absolute(file).parent_path()), pgo_modes);
}

Strings builtin_pipeline_names() {
  Strings names;
  for (const auto& entry : embedded_files()) {
    const fs::path file = entry.first;
    if (file.parent_path() == "pipelines" && file.extension() == ".json" &&
        file.filename() != "pipeline.schema.json")
      names.push_back(file.stem().string());
  }
  return names;
}

Document builtin_document(const std::string& name, const fs::path& base) {
  const Strings names = builtin_pipeline_names();
  const std::string file =
      "pipelines/" + names[choose_name(name, names, "built-in pipeline")] + ".json";
  return parse_document(embedded_files().at(file), file, base, {default_pgo});
}

} // namespace pgo_build
