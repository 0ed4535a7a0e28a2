// Counts perf's samples by link-time address, which is the form that llvm-profgen can symbolize.
#include "pgo_build/profile/perf_samples.hpp"

#include <charconv>
#include <cstring>
#include <elf.h>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The hexadecimal number that `text` starts with, after any "0x".
std::uint64_t leading_hex(std::string_view text) {
  if (text.starts_with("0x"))
    text.remove_prefix(2);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, 16);
  return number;
}

std::vector<Elf64_Phdr> code_segments(const fs::path& binary) {
  const std::string head = read_head(binary, 65536);
  Elf64_Ehdr header{};
  std::memcpy(&header, head.data(), std::min(head.size(), sizeof header));
  if (!head.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_phoff > head.size() ||
      header.e_phnum * sizeof(Elf64_Phdr) > head.size() - header.e_phoff)
    throw bad_input(binary.string() + " is not a 64-bit ELF program or library",
                    "name the binary itself, not a script that starts it");
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  std::memcpy(segments.data(), head.data() + header.e_phoff, segments.size() * sizeof(Elf64_Phdr));
  std::erase_if(segments, [](const Elf64_Phdr& segment) {
    return segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0;
  });
  return segments;
}

/// Follows where each process has the binary, through mmap, fork and exec.
class AddressSpaces {
public:
  explicit AddressSpaces(const fs::path& binary)
      : path_(real_path(binary)), segments_(code_segments(binary)) {}

  /// `event` is what perf prints from "PERF_RECORD_" on.
  void add_event(std::uint64_t process, std::string_view event) {
    if (event.starts_with("PERF_RECORD_MMAP") && event.ends_with(" " + path_)) {
      // PID/TID: [0xSTART(0xSIZE) @ OFFSET ...]: r-xp PATH
      mappings_[process].push_back({leading_hex(after(event, "[")), leading_hex(after(event, "(")),
                                    leading_hex(after(event, "@ "))});
    } else if (event.starts_with("PERF_RECORD_COMM exec")) {
      mappings_.erase(process);
    } else if (event.starts_with("PERF_RECORD_FORK")) {
      // (CHILD:TID):(PARENT:TID)
      const auto parent = mappings_.find(process_at(after(event, ":(")));
      if (parent != mappings_.end())
        mappings_[process_at(after(event, "("))] = parent->second;
    }
  }

  /// 0 for an address outside the binary's code.
  [[nodiscard]] std::uint64_t link_address(std::uint64_t process, std::uint64_t address) const {
    const auto found = mappings_.find(process);
    if (found == mappings_.end())
      return 0;
    // NOLINTNEXTLINE(modernize-loop-convert): the latest mapping of an address wins.
    for (auto mapping = found->second.rbegin(); mapping != found->second.rend(); ++mapping) {
      if (address - mapping->start >= mapping->size)
        continue;
      const std::uint64_t offset = address - mapping->start + mapping->offset;
      for (const Elf64_Phdr& segment : segments_)
        if (offset - segment.p_offset < segment.p_filesz)
          return offset - segment.p_offset + segment.p_vaddr;
    }
    return 0;
  }

private:
  struct Mapping {
    std::uint64_t start;
    std::uint64_t size;
    std::uint64_t offset;
  };

  static std::string_view after(std::string_view text, std::string_view mark) {
    const std::size_t start = text.find(mark);
    return start == std::string_view::npos ? "" : text.substr(start + mark.size());
  }
  static std::uint64_t process_at(std::string_view text) {
    return parse_unsigned(text.substr(0, text.find(':'))).value_or(0);
  }

  std::string path_;
  std::vector<Elf64_Phdr> segments_;
  std::map<std::uint64_t, std::vector<Mapping>> mappings_;
};

/// How often each stretch of code ran, and each branch was taken. llvm-profgen could read branch
/// stacks itself, but it keeps one load address for all processes.
class AddressCounts {
public:
  explicit AddressCounts(const PerfSamples& samples)
      : spaces_(samples.binary), branch_stacks_(samples.branch_stacks) {}

  /// "PID PERF_RECORD_...", or "PID IP", then any branches as "FROM/TO/...", newest first.
  void add_line(std::string_view line) {
    const Strings words = split(line, ' ');
    if (words.size() < 2)
      return;
    const std::uint64_t process = parse_unsigned(words[0]).value_or(0);
    if (words[1].starts_with("PERF_RECORD_"))
      spaces_.add_event(process, line.substr(line.find(words[1])));
    else if (branch_stacks_)
      add_branches(process, words);
    else if (const std::uint64_t address = spaces_.link_address(process, leading_hex(words[1])))
      ++ranges_[{address, address}];
  }

  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  [[nodiscard]] std::string to_text() const {
    std::string text = fmt::format("{}\n", ranges_.size());
    for (const auto& [range, count] : ranges_)
      text += fmt::format("{:x}-{:x}:{}\n", range.first, range.second, count);
    text += fmt::format("{}\n", branches_.size());
    for (const auto& [branch, count] : branches_)
      text += fmt::format("{:x}->{:x}:{}\n", branch.first, branch.second, count);
    return text;
  }

private:
  void add_branches(std::uint64_t process, const Strings& words) {
    constexpr std::uint64_t outside = 1; // How llvm-profgen spells an address of another binary.
    std::uint64_t next_branch = 0;
    for (std::size_t index = 2; index < words.size(); ++index) {
      const std::string_view word = words[index];
      const std::uint64_t from = spaces_.link_address(process, leading_hex(word));
      const std::uint64_t to =
          spaces_.link_address(process, leading_hex(word.substr(word.find('/') + 1)));
      if (to != 0)
        ++branches_[{from == 0 ? outside : from, to}];
      if (to != 0 && to <= next_branch)
        ++ranges_[{to, next_branch}];
      next_branch = from;
    }
  }

  using Counts = std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t>;

  AddressSpaces spaces_;
  bool branch_stacks_;
  Counts ranges_;
  Counts branches_;
};

} // namespace

void convert_perf_samples(const PerfSamples& samples, const fs::path& output, Runner& runner) {
  const std::string binary = samples.binary.string();
  AddressCounts counts(samples);
  LineSplitter lines([&](std::string_view line) { counts.add_line(line); });
  runner.check({{samples.perf, "script", "--input=" + fs::absolute(samples.data).string(),
                 "--hide-call-graph", "--show-mmap-events", "--show-task-events", "-F",
                 samples.branch_stacks ? "pid,ip,brstack" : "pid,ip"}},
               "record the samples again",
               {.on_stdout = [&](std::string_view bytes) { lines.feed(bytes); }});
  lines.finish();
  if (counts.empty())
    throw NoSamples(failure("perf took no sample in " + binary,
                            "use a workload that keeps this binary busy for a second or more",
                            {"recording: " + samples.data.string()}));

  const TemporaryFolder scratch;
  const fs::path addresses = scratch.path() / "addresses";
  const fs::path profile = scratch.path() / "profile";
  write_file(addresses, counts.to_text());
  runner.check(
      {{samples.llvm_profgen, "--binary=" + binary, "--unsymbolized-profile=" + addresses.string(),
        "--use-offset=0", "--format=text", "--output=" + profile.string()}},
      "build the sampled binary with -gline-tables-only, and do not strip it");
  if (fs::is_empty(profile))
    throw NoSamples(failure("no sample in " + binary + " has a line number",
                            "build it with -gline-tables-only, do not strip it, and use a "
                            "workload that keeps it busy for a second or more"));
  publish_copy(profile, output);
}

} // namespace pgo_build
