#include "pgo_build/tune/choices.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

const BuildSettings usual_recipe{{"pgo", "ir"}, {"lto", "thin"}};

void overlay(BuildSettings& settings, const BuildSettings& more) {
  for (const auto& [key, value] : more)
    settings[key] = value;
}

Strings other_compilers(const SearchSpace& space) {
  Strings others = space.compilers;
  std::erase(others, space.release.at("compiler"));
  return others;
}

} // namespace

std::vector<Change> SearchSpace::changes() const {
  std::vector<Change> all;
  for (const std::string& compiler : allows("compiler") ? other_compilers(*this) : Strings())
    all.push_back({replace_all(compiler, " ", "-"), {{"compiler", compiler}}, true});
  for (const std::string& allocator : allows("allocator") ? allocators : Strings())
    all.push_back({allocator, {{"allocator", allocator}}});
  if (allows("non-pie") && can_be_non_pie)
    all.push_back({"non-pie", {{"non_pie", "on"}}});
  if (allows("static-cxx") && can_link_cxx_statically)
    all.push_back({"static-cxx", {{"static_cxx", "on"}}});
  all.insert(all.end(), {{"no-pgo", {{"pgo", "none"}}, true},
                         {"lto-full", {{"lto", "full"}}, true},
                         {"lto-off", {{"lto", "off"}}, true},
                         {"cs-pgo", {{"pgo", "cs"}}, true}});
  for (const char* level : {"O2", "O3"})
    if (release.at("opt_level") != std::string("-") + level)
      all.push_back({level, {{"opt_level", std::string("-") + level}}});
  all.push_back({"more-inlining", {{"inlining", "more"}}});
  all.push_back({"bolt", {{"bolt", "auto"}}});
  std::erase_if(all, [&](const Change& change) {
    return std::ranges::any_of(change.to,
                               [&](const auto& set) { return stated.contains(set.first); });
  });
  const bool has_pgo = !stated.contains("pgo") || stated.at("pgo") != "none";
  all.insert(all.begin(), {has_pgo ? "pgo" : "plain", {}, true});
  return all;
}

BuildSettings SearchSpace::apply(const Change& change, const BuildSettings& best) const {
  BuildSettings settings = best;
  if (change.varies_recipe && best.at("pgo") == "none" && best.at("lto") == release.at("lto"))
    overlay(settings, usual_recipe);
  overlay(settings, change.to);
  overlay(settings, stated);
  return settings;
}

Strings SearchSpace::suggestions(const BuildSettings& winner) const {
  Strings hints;
  const auto offer = [&](const std::string& choice, bool exists, const std::string& what) {
    if (exists && !allows(choice) && !stated.contains(replace_all(choice, "-", "_")))
      hints.push_back("--tune-allow " + choice + " would try " + what);
  };
  const Strings others = other_compilers(*this);
  offer("allocator", !allocators.empty(),
        join(allocators, ", ") + " in place of the C library's malloc");
  const std::size_t before_compiler = hints.size();
  offer("compiler", !others.empty(), join(others, ", "));
  // Where PGO lost, another compiler's may win. Otherwise the allocator tends to gain most.
  if (winner.at("pgo") == "none" && hints.size() > before_compiler)
    std::swap(hints.front(), hints.back());
  offer("non-pie", can_be_non_pie,
        "a non-PIE link, which gives up ASLR for the program's own code");
  offer("static-cxx", can_link_cxx_statically, "a static C++ library");
  if (!hints.empty())
    hints.front() += "; of the choices that need consent, this looks the most promising";
  return hints;
}

bool can_be_built(const BuildSettings& settings) {
  return !settings.at("compiler").starts_with("gcc") || settings.at("pgo") == "ir" ||
         settings.at("pgo") == "none";
}

} // namespace pgo_build
