#include "pgo_build/parse_cache/header_sets.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/config_files.hpp"
#include "pgo_build/parse_cache/depfile.hpp"
#include "pgo_build/parse_cache/entry.hpp"
#include "pgo_build/parse_cache/preprocessed.hpp"
#include "pgo_build/parse_cache/store.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// Through -Xclang, since the driver would look for a precompiled form beside each header.
Strings include_flags(const Strings& headers) {
  Strings flags;
  for (const std::string& header : headers)
    append(flags, {"-Xclang", "-include", "-Xclang", header});
  return flags;
}

/// What the compiler wrote, as `bitcode`, and its warnings. Both are empty if it failed.
ParseEntry product_of(Strings command) {
  const MemoryFile output;
  append(command, {"-o", "-", "-fno-crash-diagnostics"});
  ChildResult child = run_child(command, &output);
  if (child.wait_status != 0)
    return {};
  return {.messages = std::move(child.errors), .bitcode = output.contents()};
}

/// The entry's `bitcode` is the precompiled header, or empty if the headers do not compile alone.
std::optional<ParseEntry> precompile_set(const Compile& compile, const ParsePlan& plan,
                                         const Strings& headers) {
  const MemoryFile depfile;
  Strings command{compile.compiler};
  append(command, compile.words({FlagRole::Shared, FlagRole::SearchPath}));
  append(command, plan.lto_flags);
  append(command, include_flags(headers));
  // The files count by their contents, so clang need not compare their dates.
  append(command, {"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", "-MD", "-MT",
                   "out", "-MF", depfile.path(), "-x", "c++-header", "/dev/null"});
  const auto started = std::chrono::system_clock::now();
  ParseEntry entry = product_of(command);
  Strings files = read_depfile(depfile.contents());
  std::erase(files, "/dev/null");
  auto inputs = record_inputs(std::move(files), {}, {}, started);
  if (!inputs)
    return std::nullopt;
  entry.inputs = std::move(*inputs);
  return entry;
}

struct PrecompiledSet {
  std::optional<InheritedFile> file; ///< Empty if the headers do not compile alone.
  std::string messages;
};

// A precompiled header takes up to 100 MB, and copying that for each source is a noticeable part of
// its compile. So it is a file of its own, which clang maps, and the entry holds only its hash.
constexpr const char* header_suffix = ".pch";

std::optional<PrecompiledSet> find_set(const ParseStore& store, const std::string& key) {
  const auto entry = decode_entry(key, store.load(key));
  if (!entry || !inputs_unchanged(entry->inputs))
    return std::nullopt;
  if (entry->bitcode.empty())
    return PrecompiledSet();
  std::optional<InheritedFile> file = store.open(key + header_suffix);
  if (!file || hash_file(file->path()) != entry->bitcode)
    return std::nullopt;
  return PrecompiledSet{std::move(file), entry->messages};
}

PrecompiledSet save_set(const ParseStore& store, const std::string& key, ParseEntry entry) {
  PrecompiledSet set{.messages = entry.messages};
  if (!entry.bitcode.empty()) {
    set.file = MemoryFile(entry.bitcode); // The store may have no room.
    store.save(key + header_suffix, entry.bitcode);
    entry.bitcode = hash_text(entry.bitcode);
  }
  store.save(key, encode_entry(key, entry));
  return set;
}

PrecompiledSet find_or_precompile(const Compile& compile, const ParsePlan& plan,
                                  const Strings& headers, const std::string& key,
                                  const ParseCacheSettings& settings) {
  // A store of their own keeps these large files from evicting parses.
  const ParseStore store(fs::path(settings.cache_folder) / "headers", settings.limit_bytes / 4);
  if (auto set = find_set(store, key))
    return std::move(*set);
  const Descriptor lock = store.lock(key);
  if (auto set = find_set(store, key))
    return std::move(*set);
  std::optional<ParseEntry> entry = precompile_set(compile, plan, headers);
  return entry ? save_set(store, key, std::move(*entry)) : PrecompiledSet();
}

} // namespace

Strings first_included_set(const std::vector<Strings>& sets, const Strings& files) {
  const auto is_included = [&](const std::string& header) {
    const std::string ending = "/" + header;
    return std::ranges::any_of(files, [&](const std::string& f) { return f.ends_with(ending); });
  };
  for (const Strings& headers : sets)
    if (std::ranges::all_of(headers, is_included))
      return headers;
  return {};
}

std::optional<FrontEndRun> parse_with_header_set(const Compile& compile, const ParsePlan& plan,
                                                 const ParseCacheSettings& settings) {
  if (settings.header_sets.empty() || compile.last("-include") != nullptr)
    return std::nullopt;
  // This run supplies the depfile and the lookups, which are thus those of a direct compile.
  FrontEndRun plain = run_front_end(compile, plan.args, {"-E"});
  if (!plain.obstacle.empty() || !plain.verbose.messages.empty())
    return std::nullopt;
  const Strings headers = first_included_set(settings.header_sets, plain.files);
  if (headers.empty())
    return std::nullopt;

  Strings args = include_flags(headers);
  append(args, plan.args);
  const FrontEndRun moved = run_front_end(compile, args, {"-E"});
  if (!moved.obstacle.empty() ||
      digest_in_any_order(moved.output) != digest_in_any_order(plain.output))
    return std::nullopt;

  // What the search paths lead to stands in for them, so that all libraries share one header.
  Hasher key;
  key.add_field("version", "2"); // In version 1 the entry held the header itself.
  key.add_field("flags", digest_of_flags(compile, plan, settings));
  key.add_field("headers", digest_of_forced_includes(moved.output));
  key.add_field("configuration", join(read_configuration(plain.verbose.config_files).words, "\n"));
  const PrecompiledSet header = find_or_precompile(compile, plan, headers, key.digest(), settings);
  if (!header.file)
    return std::nullopt;

  Strings command{compile.compiler, "-Xclang", "-include-pch", "-Xclang", header.file->path()};
  append(command, plan.args);
  append(command, bitcode_mode());
  ParseEntry parse = product_of(command);
  if (parse.bitcode.empty())
    return std::nullopt;
  plain.output = std::move(parse.bitcode);
  plain.verbose.messages = header.messages + parse.messages;
  return plain;
}

} // namespace pgo_build
