#include "pgo_build/tune/choices.hpp"

#include "pgo_build/pgo/scheme.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

const BuildSettings usual_recipe{{"pgo", default_pgo}, {"lto", "thin"}};

void overlay(BuildSettings& settings, const BuildSettings& more) {
  for (const auto& [key, value] : more)
    settings[key] = value;
}

} // namespace

SearchSpace::SearchSpace(std::vector<TuneOption> options, Strings allowed)
    : options_(std::move(options)), allowed_(std::move(allowed)) {
  for (const TuneOption& option : options_) {
    release[option.key] = option.release;
    if (option.stated)
      stated[option.key] = *option.stated;
  }
}

bool SearchSpace::has_consent(const TuneOption& option) const {
  return option.consent.empty() || contains(allowed_, option.consent) ||
         (contains(allowed_, "all") && option.consent != "cpu");
}

std::vector<Change> SearchSpace::changes() const {
  const bool has_pgo = !stated.contains("pgo") || stated.at("pgo") != no_pgo;
  std::vector<Change> all{{.name = has_pgo ? "pgo" : "plain", .varies_recipe = true}};
  for (const TuneOption& option : options_)
    if (!option.stated && has_consent(option))
      for (const auto& [candidate, value, is_worth_trying] : option.values)
        all.push_back({.name = candidate,
                       .to = {{option.key, value}},
                       .varies_recipe = option.varies_recipe,
                       .is_worth_trying = is_worth_trying});
  return all;
}

BuildSettings SearchSpace::apply(const Change& change, const BuildSettings& best) const {
  BuildSettings settings = best;
  if (change.varies_recipe && best.at("pgo") == no_pgo && best.at("lto") == release.at("lto"))
    overlay(settings, usual_recipe);
  overlay(settings, change.to);
  overlay(settings, stated);
  return settings;
}

Document SearchSpace::patched(Document document, const BuildSettings& settings) const {
  for (const TuneOption& option : options_)
    option.patch(settings, document);
  return document;
}

Strings SearchSpace::suggestions(const BuildSettings& winner) const {
  // Where PGO lost, another compiler's may win. Otherwise the allocator tends to gain most.
  const std::string most_promising = winner.at("pgo") == no_pgo ? "compiler" : "allocator";
  Strings hints;
  for (const TuneOption& option : options_)
    if (!option.values.empty() && !option.stated && !has_consent(option))
      hints.insert(option.key == most_promising ? hints.begin() : hints.end(),
                   "--tune-allow " + option.consent + " would try " + option.offer);
  if (!hints.empty())
    hints.front() += "; of the choices that need consent, this looks the most promising";
  return hints;
}

bool can_be_built(const BuildSettings& settings) {
  const bool is_gcc = settings.at("compiler").starts_with("gcc");
  return settings.at("pgo") == no_pgo ||
         has_scheme(settings.at("pgo"), is_gcc ? CompilerFamily::Gcc : CompilerFamily::Clang);
}

} // namespace pgo_build
