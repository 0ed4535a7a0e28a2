#include "pgo_build/build/dates.hpp"

#include "pgo_build/engine/file_status.hpp"
#include "pgo_build/support/error.hpp"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <thread>
#include <unistd.h>

namespace pgo_build {
namespace {

using DateMap = std::function<std::int64_t(std::int64_t)>;

/// Ninja builds an output again if it is newer than the record of its headers.
void move_deps_log(const fs::path& file, const DateMap& moved) {
  if (!fs::exists(file))
    return;
  const Descriptor output(file, O_WRONLY);
  read_ninja_deps(file, [&](const NinjaDepsRecord& record) {
    if (record.words.empty())
      return;
    const std::int64_t date = moved((std::int64_t{record.words[2]} << 32) | record.words[1]);
    const std::array words{static_cast<std::uint32_t>(date),
                           static_cast<std::uint32_t>(date >> 32)};
    if (::pwrite(output.get(), words.data(), sizeof words, static_cast<off_t>(record.offset) + 8) <
        0)
      throw system_failure("cannot write " + file.string());
  });
}

/// It does so too if an input is newer than the third field of the output's line here.
void move_build_log(const fs::path& file, const DateMap& moved) {
  if (!fs::exists(file))
    return;
  std::string text;
  for_each_line(file, [&](std::string_view line) {
    Strings fields = split(line, '\t');
    if (const auto date = fields.size() == 5 ? parse_unsigned(fields[2]) : std::nullopt)
      fields[2] = std::to_string(moved(static_cast<std::int64_t>(*date)));
    text += join(fields, "\t") + "\n";
  });
  write_file(file, text);
}

void delete_older_than_outside(const Dependencies& graph, const OutFolder& out,
                               const std::map<std::string, std::int64_t>& old_dates) {
  std::vector<std::int64_t> outside;
  for (const Dependencies::File& file : graph.files) {
    if (!file.is_named || is_within(file.path, graph.tree))
      outside.push_back(0);
    else
      outside.push_back(old_dates.contains(file.path) ? old_dates.at(file.path)
                                                      : date_of(file.path));
  }
  for (const Dependencies::Rule& rule : graph.rules) {
    const std::int64_t made = date_of(graph.files[rule.outputs.front()].path);
    if (std::ranges::any_of(rule.inputs, [&](std::uint32_t id) { return outside[id] > made; }))
      graph.delete_outputs(rule, out);
  }
}

} // namespace

std::int64_t date_of(const fs::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? nanoseconds(status.st_mtim) : 0;
}

void set_date(const fs::path& file, std::int64_t date) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {date / second, date % second}}};
  if (::utimensat(AT_FDCWD, file.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0)
    throw system_failure("cannot set the date of " + file.string());
}

bool belongs_to_tree(const fs::path& file, const fs::path& tree) {
  return is_within(file, tree) && is_plain_file(file) && fs::hard_link_count(file) == 1 &&
         is_within(real_path(file), real_path(tree));
}

void move_dates_forward(const Dependencies& graph, const OutFolder& out,
                        const std::map<std::string, std::int64_t>& old_dates) {
  const fs::path& tree = graph.tree;
  constexpr std::int64_t step = 1000;
  const std::int64_t start = (file_clock_now() / step * step) + 20'000'001;
  const fs::path probe = tree / ".pgo-build-date";
  write_file(probe, "");
  set_date(probe, start);
  if (date_of(probe) != start) // This file system's dates are too coarse to keep the order.
    return;
  delete_older_than_outside(graph, out, old_dates);

  std::multimap<std::int64_t, const std::string*, std::greater<>> files;
  std::vector<std::int64_t> dates;
  for (const Dependencies::File& file : graph.files)
    if (belongs_to_tree(file.path, tree))
      files.emplace(dates.emplace_back(date_of(file.path)), &file.path);
  std::ranges::sort(dates);
  const DateMap moved = [&](std::int64_t date) {
    return start + (step * (std::ranges::upper_bound(dates, date) - dates.begin()));
  };
  while (file_clock_now() <= moved(INT64_MAX))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  // The newest first, and the records last, so that a kill leaves nothing looking too new.
  for (const auto& [date, path] : files)
    set_date(*path, moved(date));
  move_deps_log(tree / ".ninja_deps", moved);
  move_build_log(tree / ".ninja_log", moved);
}

} // namespace pgo_build
