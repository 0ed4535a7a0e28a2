#include "pgo_build/parse_cache/entry.hpp"

#include "pgo_build/support/hash.hpp"

namespace pgo_build {
namespace {

// An entry is this line, a checksum, and then fields. A string is "SIZE:BYTES"; a list is one such
// string that holds its items. An entry of another version is a cache miss.
constexpr std::string_view entry_heading = "pgo-build parse 2\n";
constexpr std::size_t entry_hash_size = 32;

/// Containers that share a cache have equal process ids, and so equal names for unfinished files.
/// With the key in the checksum, an entry that one of them publishes for the other is only damaged.
std::string entry_checksum(std::string_view key, std::string_view fields) {
  Hasher hasher;
  hasher.add(key);
  hasher.add(fields);
  return hasher.digest();
}

struct FieldWriter {
  void operator()(const std::string& text) {
    bytes.append(std::to_string(text.size())).append(":").append(text);
  }
  void operator()(bool flag) { (*this)(std::string(flag ? "1" : "")); }
  void operator()(const Strings& list) {
    FieldWriter items;
    for (const std::string& item : list)
      items(item);
    (*this)(items.bytes);
  }

  std::string bytes;
};

struct FieldReader {
  std::string_view next() {
    const std::size_t colon = rest.find(':');
    const auto size = parse_unsigned(rest.substr(0, colon));
    if (colon == std::string_view::npos || !size || *size >= rest.size() - colon) {
      intact = false;
      return rest = {};
    }
    const std::string_view field = rest.substr(colon + 1, *size);
    rest.remove_prefix(colon + 1 + *size);
    return field;
  }
  void operator()(std::string& text) { text = next(); }
  void operator()(bool& flag) { flag = !next().empty(); }
  void operator()(Strings& list) {
    FieldReader items{next()};
    while (!items.rest.empty())
      list.emplace_back(items.next());
    intact = intact && items.intact;
  }

  std::string_view rest;
  bool intact = true;
};

template <class Entry, class Visit> void visit_entry_fields(Entry& entry, Visit& visit) {
  auto& inputs = entry.inputs;
  for (auto* list : {&inputs.files, &inputs.hashes, &inputs.search_folders, &inputs.tested_names,
                     &inputs.tested_paths, &inputs.shadowing_headers})
    visit(*list);
  visit(inputs.opaque);
  for (auto* text : {&inputs.gcc_folder, &inputs.gcc_versions, &entry.build_folder, &entry.obstacle,
                     &entry.messages, &entry.bitcode})
    visit(*text);
  visit(inputs.config_files);
  visit(inputs.config_folders);
  visit(inputs.config_state);
}

} // namespace

std::string encode_entry(std::string_view key, const ParseEntry& entry) {
  FieldWriter writer;
  visit_entry_fields(entry, writer);
  return std::string(entry_heading) + entry_checksum(key, writer.bytes) + writer.bytes;
}

std::optional<ParseEntry> decode_entry(std::string_view key, std::string_view bytes) {
  if (!bytes.starts_with(entry_heading) || bytes.size() < entry_heading.size() + entry_hash_size)
    return std::nullopt;
  FieldReader reader{bytes.substr(entry_heading.size() + entry_hash_size)};
  if (entry_checksum(key, reader.rest) != bytes.substr(entry_heading.size(), entry_hash_size))
    return std::nullopt;
  ParseEntry entry;
  visit_entry_fields(entry, reader);
  if (!reader.intact)
    return std::nullopt;
  return entry;
}

void move_entry(ParseEntry& entry, const std::string& build_folder) {
  if (entry.build_folder == build_folder)
    return;
  const std::string from = entry.build_folder + "/";
  const std::string to = build_folder + "/";
  ParseInputs& inputs = entry.inputs;
  for (Strings* paths :
       {&inputs.files, &inputs.search_folders, &inputs.tested_paths, &inputs.shadowing_headers})
    for (std::string& path : *paths)
      if (path.starts_with(from))
        path.replace(0, from.size(), to);
  entry.messages = replace_all(entry.messages, from, to);
  entry.build_folder = build_folder;
}

} // namespace pgo_build
