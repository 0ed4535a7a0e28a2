// The arithmetic and the errors that all kinds of profile share.
#include "pgo_build/profile/kind.hpp"

#include "pgo_build/support/interrupt.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pgo_build {

Error damaged_profile(const fs::path& file, Strings evidence) {
  return bad_input(fmt::format("the profile {} is damaged", file.string()),
                   "collect or copy it again, or leave it out", std::move(evidence));
}

Error overflowing_profile(const ProfileFile& file, Strings evidence) {
  return bad_input(fmt::format("counts would overflow with {} at weight {}", file.path.string(),
                               file.weight),
                   "use smaller weights: only their ratio matters", std::move(evidence))
      .of_kind(Error::Kind::Overflow);
}

void reading(const ProfileFile& file, const std::function<void()>& read) {
  throw_if_interrupted();
  try {
    read();
  } catch (const MalformedProfile& malformed) {
    throw damaged_profile(file.path, {malformed.what()});
  } catch (const CountOverflow&) {
    throw overflowing_profile(file);
  }
}

void add_weighted(std::uint64_t& sum, std::uint64_t count, std::uint64_t weight,
                  std::uint64_t limit) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(count, weight, &product) ||
      __builtin_add_overflow(sum, product, &sum) || sum > limit)
    throw CountOverflow();
}

std::uint64_t saturating_sum(std::uint64_t left, std::uint64_t right) {
  return left + std::min(right, std::numeric_limits<std::uint64_t>::max() - left);
}

void add_counter(FunctionCounts& function, std::uint64_t count) {
  function.count = saturating_sum(function.count, count);
  function.max = std::max(function.max, count);
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index)
    number |= std::uint64_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
  return number;
}

Strings first_statements(std::string_view head, std::size_t count) {
  Strings lines;
  while (!head.empty() && lines.size() < count) {
    const std::string_view line = trim(head.substr(0, head.find('\n')));
    head.remove_prefix(std::min(head.find('\n'), head.size() - 1) + 1);
    if (!line.empty() && !line.starts_with('#'))
      lines.emplace_back(line);
  }
  return lines;
}

} // namespace pgo_build
