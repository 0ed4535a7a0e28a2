#include "pgo_build/journal/vouchers.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>

namespace pgo_build {

// A voucher holds "HASH PATH" for each input, ended by NUL.
void Vouchers::vouch_for(const fs::path& output,
                         const std::map<fs::path, std::string>& in_tree) const {
  std::string text;
  for (const auto& [input, hash] : in_tree)
    text += hash + " " + input.native() + '\0';
  write_file(folder / journal.entry_file(output).filename(), text);
}

bool Vouchers::cover(const fs::path& output) const {
  const fs::path voucher = folder / journal.entry_file(output).filename();
  if (folder.empty() || !is_plain_file(voucher) || !is_plain_file(output))
    return false;
  return std::ranges::all_of(split(read_file(voucher), '\0'), [](const std::string& line) {
    const fs::path input = line.substr(line.find(' ') + 1);
    return fs::is_regular_file(input) && line.starts_with(hash_file(input) + " ");
  });
}

} // namespace pgo_build
