// Reads and writes CTXP files. llvm-profdata does not know them, and llvm-ctxprof-util only writes.
#include "pgo_build/profile/context_tree.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {
namespace {

enum CtxpBlock : std::uint8_t {
  CtxpBlockInfo = 0,
  CtxpProfile = 8,
  CtxpRoots,
  CtxpRoot,
  CtxpCallee,
  CtxpOutsideRoots,
  CtxpFlat,
  CtxpUnhandled,
  /// Our own, after the profile, where LLVM has stopped reading.
  CtxpNames = 100,
};

enum CtxpRecord : std::uint8_t {
  CtxpVersion = 1,
  CtxpGuid,
  CtxpCallsite,
  CtxpCounters,
  CtxpRootEntries,
  CtxpName = 100, ///< A GUID, then the bytes of its name.
};

constexpr std::uint64_t names_version = 1;

class CtxpReader {
public:
  CtxpReader(ContextTree& tree, std::string_view bytes, std::uint64_t weight)
      : tree_(tree), stream_(bytes.substr(ContextTree::magic.size())), weight_(weight) {}

  void read() {
    bool found_profile = false;
    while (!stream_.done()) {
      const std::uint64_t block = stream_.next().id;
      found_profile = found_profile || block == CtxpProfile;
      if (block == CtxpProfile)
        read_profile();
      else if (block == CtxpNames)
        read_names();
      else
        stream_.skip_block();
    }
    if (!found_profile)
      throw MalformedProfile("it is cut short: it has no block of counters");
  }

private:
  using Entry = BitstreamReader::Entry;

  struct Frame {
    std::uint64_t block = 0;
    std::uint64_t id = 0; ///< The parent of the contexts inside.
  };

  static bool may_hold(std::uint64_t outer, std::uint64_t inner) {
    switch (outer) {
    case CtxpProfile:
      return inner == CtxpRoots || inner == CtxpOutsideRoots;
    case CtxpRoots:
      return inner == CtxpRoot;
    case CtxpRoot:
      return inner == CtxpUnhandled || inner == CtxpCallee;
    case CtxpCallee:
      return inner == CtxpCallee;
    default:
      return outer != CtxpFlat && inner == CtxpFlat;
    }
  }

  void read_profile() {
    std::vector<Frame> open{{CtxpProfile, ContextTree::roots}};
    while (!open.empty()) {
      const Entry entry = stream_.next();
      if (entry.type == Entry::End)
        open.pop_back();
      else if (entry.type == Entry::Block)
        open.push_back({entry.id, enter(open.back(), entry.id)});
    }
  }

  std::uint64_t enter(const Frame& outer, std::uint64_t block) {
    if (!may_hold(outer.block, block))
      throw MalformedProfile(fmt::format("block {} is inside block {}", block, outer.block));
    if (block == CtxpRoot || block == CtxpCallee || block == CtxpFlat)
      return read_context(outer, block);
    return block == CtxpOutsideRoots ? ContextTree::outside_roots : outer.id;
  }

  /// The records of a context come in any order, before its callees.
  std::uint64_t read_context(const Frame& outer, std::uint64_t block) {
    std::map<std::uint64_t, Numbers> fields{{CtxpGuid, {}}, {CtxpCounters, {}}};
    if (block != CtxpFlat)
      fields[block == CtxpRoot ? CtxpRootEntries : CtxpCallsite];
    while (std::ranges::any_of(fields, [](const auto& field) { return field.second.empty(); })) {
      Entry entry = stream_.next();
      if (entry.type != Entry::Record)
        throw MalformedProfile("a context lacks its GUID, its call site or its counters");
      if (fields.contains(entry.id))
        fields[entry.id] = std::move(entry.values);
    }
    ContextTree::Place place{outer.id, 0, fields[CtxpGuid][0]};
    if (block == CtxpCallee)
      place.callsite = static_cast<std::uint32_t>(fields[CtxpCallsite][0]);
    else if (outer.block == CtxpUnhandled)
      place.callsite = ContextTree::unhandled;
    ContextTree::Context& context = add_counters(place, fields[CtxpCounters]);
    if (block == CtxpRoot)
      add_weighted(context.root_entries, fields[CtxpRootEntries][0], weight_);
    return context.id;
  }

  ContextTree::Context& add_counters(const ContextTree::Place& place, const Numbers& counters) {
    ContextTree::Context& context = tree_.contexts[place];
    if (context.counters.empty())
      context = {ContextTree::outside_roots + tree_.contexts.size(), Numbers(counters.size())};
    if (context.counters.size() != counters.size())
      throw MalformedProfile(fmt::format("{} has {} counters here and {} in another input, so they "
                                         "are profiles of different builds",
                                         tree_.name_of(place.guid), counters.size(),
                                         context.counters.size()));
    for (std::size_t index = 0; index < counters.size(); ++index)
      add_weighted(context.counters[index], counters[index], weight_);
    return context;
  }

  void read_names() {
    Entry entry = stream_.next();
    if (entry.id != CtxpVersion || entry.values != Numbers{names_version})
      throw MalformedProfile("its names are in an unknown layout");
    while ((entry = stream_.next()).type != Entry::End) {
      if (entry.id != CtxpName || entry.values.empty())
        throw MalformedProfile("its block of names holds something else");
      std::string& name = tree_.names[entry.values[0]];
      name = std::max(name, std::string(entry.values.begin() + 1, entry.values.end()));
    }
  }

  ContextTree& tree_;
  BitstreamReader stream_;
  std::uint64_t weight_;
};

void begin_context(BitstreamWriter& stream, CtxpBlock block,
                   const ContextTree::Contexts::value_type& entry) {
  stream.enter_block(block);
  stream.record(CtxpGuid, {entry.first.guid});
  if (block == CtxpRoot)
    stream.record(CtxpRootEntries, {entry.second.root_entries});
  if (block == CtxpCallee)
    stream.record(CtxpCallsite, {static_cast<std::uint64_t>(entry.first.callsite)});
  stream.record(CtxpCounters, entry.second.counters);
}

void write_flat_list(BitstreamWriter& stream, CtxpBlock block, ContextTree::Range functions) {
  stream.enter_block(block);
  for (const auto& function : functions) {
    begin_context(stream, CtxpFlat, function);
    stream.end_block();
  }
  stream.end_block();
}

void write_root(BitstreamWriter& stream, const ContextTree& tree,
                const ContextTree::Contexts::value_type& root) {
  begin_context(stream, CtxpRoot, root);
  const ContextTree::Range children = tree.children(root.second.id);
  const auto callees = tree.contexts.lower_bound({root.second.id, 0, 0});
  write_flat_list(stream, CtxpUnhandled, {children.begin(), callees});
  std::vector<ContextTree::Range> unwritten{{callees, children.end()}};
  while (!unwritten.empty()) {
    if (unwritten.back().empty()) {
      unwritten.pop_back();
      stream.end_block();
      continue;
    }
    const auto& callee = *unwritten.back().first++;
    begin_context(stream, CtxpCallee, callee);
    unwritten.push_back(tree.children(callee.second.id));
  }
}

} // namespace

unsigned contextual_version(std::string_view head) {
  // BitstreamReader wants whole blocks, and `head` may stop inside one.
  constexpr std::size_t block_header = 8;
  head.remove_prefix(ContextTree::magic.size());
  if (head.size() < block_header)
    return 0;
  const std::uint64_t second_block = block_header + (4 * little_endian(head.substr(4, 4)));
  if (head.size() < second_block + block_header + 4)
    return 0;
  // The first record: 2 bits of code, and 6 each for its id, its length and its one value.
  const std::uint64_t record = little_endian(head.substr(second_block + block_header, 4));
  constexpr std::uint64_t version_record = 3U | (CtxpVersion << 2U) | (1U << 8U);
  return (record & 0x3fffU) == version_record ? (record >> 14U) & 0x3fU : 0;
}

ContextTree::ContextTree(const ProfileFiles& files) {
  for (const ProfileFile& file : files) {
    if (file.format.version != version && file.format.version != 0)
      throw bad_input(fmt::format("the contextual profile {} has format version {}, not {}",
                                  file.path.string(), file.format.version, version),
                      "collect it again with LLVM 22: no tool converts between these versions");
    reading(file, [&] {
      if (file.format.version == 0)
        throw MalformedProfile("it has no version");
      CtxpReader(*this, read_file(file.path), file.weight).read();
    });
  }
}

ContextTree::Range ContextTree::children(std::uint64_t parent) const {
  return {contexts.lower_bound({parent, unhandled, 0}),
          contexts.lower_bound({parent + 1, unhandled, 0})};
}

std::string ContextTree::name_of(std::uint64_t guid) const {
  const auto found = names.find(guid);
  return found == names.end() ? std::to_string(guid) : found->second;
}

std::string ContextTree::bytes() const {
  BitstreamWriter stream;
  stream.enter_block(CtxpBlockInfo);
  stream.end_block();
  stream.enter_block(CtxpProfile);
  stream.record(CtxpVersion, {version});
  stream.enter_block(CtxpRoots);
  for (const auto& root : children(roots))
    write_root(stream, *this, root);
  stream.end_block();
  write_flat_list(stream, CtxpOutsideRoots, children(outside_roots));
  stream.end_block();
  if (!names.empty()) {
    stream.enter_block(CtxpNames);
    stream.record(CtxpVersion, {names_version});
    for (const auto& [guid, name] : names) {
      Numbers values{guid};
      for (const char letter : name)
        values.push_back(static_cast<unsigned char>(letter));
      stream.record(CtxpName, values);
    }
    stream.end_block();
  }
  return std::string(magic) + stream.bytes();
}

} // namespace pgo_build
