// LLVM's contextual profiles: a tree of calls below each root, with counters for every context.
#include "pgo_build/profile/contextual.hpp"

#include "pgo_build/profile/context_tree.hpp"
#include "pgo_build/support/interrupt.hpp"
#include "pgo_build/support/json.hpp"

#include <fmt/ranges.h>
#include <set>

namespace pgo_build {
namespace {

/// Renders as much of a tree as anyone would read, and marks where it stopped.
class ContextPrinter {
public:
  explicit ContextPrinter(const ProfileFiles& files) : tree_(files) {}

  nlohmann::ordered_json as_json(std::uint64_t parent, std::size_t depth = 0) {
    auto list = nlohmann::ordered_json::array();
    for (const auto& [place, context] : tree_.children(parent)) {
      // A GUID is a string, as JSON's readers round numbers beyond 2^53.
      nlohmann::ordered_json node{{"name", tree_.name_of(place.guid)},
                                  {"guid", std::to_string(place.guid)}};
      if (parent == ContextTree::roots)
        node["entries"] = context.root_entries;
      else if (depth > 0)
        node["callsite"] = place.callsite;
      node["counters"] = context.counters;
      if (omits_callees(context, depth))
        node["callees_omitted"] = true;
      else if (parent != ContextTree::outside_roots)
        node["callees"] = as_json(context.id, depth + 1);
      list.push_back(std::move(node));
    }
    return list;
  }

  std::string as_text(std::uint64_t parent, std::size_t depth = 0) {
    std::string text;
    for (const auto& [place, context] : tree_.children(parent)) {
      text.append(2 * (depth + 1), ' ');
      if (depth > 0)
        text += place.callsite == ContextTree::unhandled ? "no call site: "
                                                         : fmt::format("call {}: ", place.callsite);
      text += fmt::format("{} [{}]", tree_.name_of(place.guid), fmt::join(context.counters, ", "));
      text += omits_callees(context, depth) ? " (callees not shown)\n"
                                            : "\n" + as_text(context.id, depth + 1);
    }
    return text;
  }

private:
  bool omits_callees(const ContextTree::Context& context, std::size_t depth) {
    constexpr std::size_t deepest = 64;
    constexpr std::size_t most = 20'000;
    return (++shown_ > most || depth == deepest) && depth > 0 &&
           !tree_.children(context.id).empty();
  }

  ContextTree tree_;
  std::size_t shown_ = 0;
};

class ContextualProfiles final : public ProfileKind {
public:
  ContextualProfiles() : ProfileKind({.name = "contextual"}) {}

  [[nodiscard]] std::optional<ProfileFormat> identify(std::string_view head) const override {
    // The fifth byte opens a block, and tells this from a text profile of a function CTXP_init.
    if (!head.starts_with(std::string(ContextTree::magic) + '\x01'))
      return std::nullopt;
    return ProfileFormat{.encoding = "binary", .version = contextual_version(head)};
  }

  void for_each_function(const ProfileFiles& files, const ProfileTools& /*tools*/,
                         const FunctionSink& sink) const override {
    const ContextTree tree(files);
    std::map<std::uint64_t, FunctionCounts> functions;
    for (const auto& [place, context] : tree.contexts)
      for (const std::uint64_t count : context.counters)
        add_counter(functions[place.guid], count);
    for (const auto& [guid, function] : functions)
      sink({.name = tree.name_of(guid), .count = function.count, .max = function.max});
  }

  void merge(const ProfileFiles& files, const fs::path& output, const ProfileTools& /*tools*/,
             bool /*text*/) const override {
    write_file(output, ContextTree(files).bytes());
  }

  void add_details(const ProfileFiles& files, nlohmann::ordered_json& json) const override {
    ContextPrinter printer(files);
    json["roots"] = printer.as_json(ContextTree::roots);
    json["outside_roots"] = printer.as_json(ContextTree::outside_roots);
  }

  [[nodiscard]] std::string details(const ProfileFiles& files) const override {
    ContextPrinter printer(files);
    const std::string roots = printer.as_text(ContextTree::roots);
    const std::string outside = printer.as_text(ContextTree::outside_roots);
    return (roots.empty() ? "\nno root ran\n" : "\nroots and their contexts:\n" + roots) +
           (outside.empty() ? "" : "\noutside any root:\n" + outside);
  }
};

ContextTree read_context_tree(const fs::path& profile) {
  const ProfileSet set = identify_profiles({{1, profile}});
  if (set.kind != &contextual_profiles())
    throw bad_input(profile.string() + " is a " + set.kind->traits.name + " profile",
                    "give a contextual profile");
  return ContextTree(set.files);
}

} // namespace

const ProfileKind& contextual_profiles() {
  static const ContextualProfiles kind;
  return kind;
}

std::vector<ContextualRoot> contextual_roots(const fs::path& profile) {
  const ContextTree tree = read_context_tree(profile);
  std::vector<ContextualRoot> roots;
  for (const auto& [place, context] : tree.children(ContextTree::roots))
    roots.push_back({place.guid, tree.name_of(place.guid), context.root_entries});
  return roots;
}

void name_contextual_functions(const fs::path& profile, const Strings& symbols,
                               const Strings& sources) {
  ContextTree tree = read_context_tree(profile);
  std::set<std::uint64_t> unnamed;
  for (const auto& [place, context] : tree.contexts)
    if (!tree.names.contains(place.guid))
      unnamed.insert(place.guid);
  const auto try_name = [&](const std::string& name) {
    const std::uint64_t guid = function_guid(name);
    if (unnamed.erase(guid) > 0)
      tree.names[guid] = name;
  };
  std::set<std::string> maybe_static;
  for (const std::string& symbol : symbols) {
    // ThinLTO adds a suffix to the static functions that it shares between files.
    const std::string name = symbol.substr(0, symbol.find(".llvm."));
    try_name(name);
    // A C++ name shows internal linkage: by "L", by "_GLOBAL__N", or by "$_" for a lambda.
    if (!name.starts_with("_Z") || contains(name, "L") || contains(name, "$_"))
      maybe_static.insert(name);
  }
  for (const std::string& source : sources) {
    throw_if_interrupted();
    for (auto name = maybe_static.begin(); name != maybe_static.end() && !unnamed.empty(); ++name)
      try_name(source + ";" + *name);
  }
  write_file(profile, tree.bytes());
}

} // namespace pgo_build
