#include "pgo_build/journal/journal.hpp"

#include "pgo_build/support/hash.hpp"

#include <algorithm>
#include <fcntl.h>
#include <map>

// An entry is a list of fields, each ended by NUL. The first is the heading, and each other starts
// with a letter that says what it is. Only `Succeeded` may be added after `End`.

namespace pgo_build {
namespace {

constexpr std::string_view journal_heading = "pgo-build journal 1";

enum Letter : char {
  IsLink = 'L',
  Succeeded = 'S',
  IsExternal = 'E',
  TargetName = 't',
  Directory = 'd',
  Source = 's',
  OutputFile = 'o',
  LauncherWord = 'l',
  Argument = 'a',
  Added = '+',
  End = '.'
};

} // namespace

Strings JournalEntry::args_without_depfile() const {
  Strings kept;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (contains({"-MF", "-MT", "-MQ"}, args[i]))
      ++i;
    else if (!contains({"-MD", "-MMD", "-MP"}, args[i]))
      kept.push_back(args[i]);
  }
  return kept;
}

Journal::Journal(const fs::path& tree) : tree_(tree), real_tree_(real_path(tree)) {}

fs::path Journal::shortened(const fs::path& path) const {
  fs::path normal = path.lexically_normal();
  for (const fs::path* tree : {&tree_, &real_tree_})
    if (is_within(normal, *tree))
      return normal.lexically_relative(*tree);
  return normal;
}

fs::path Journal::respelled(const fs::path& path) const {
  const fs::path relative = shortened(path);
  return relative == "." ? tree_ : tree_ / relative;
}

fs::path Journal::entry_file(const fs::path& output) const {
  return folder() / hash_text(shortened(output).native());
}

fs::path Journal::depfile_of(const fs::path& output) const {
  return entry_file(output).concat(".d");
}

void Journal::write(const JournalEntry& entry) const {
  std::string text = std::string(journal_heading) + '\0';
  const auto add = [&](Letter letter, const std::string& value = "") {
    text += static_cast<char>(letter) + value + '\0';
  };
  for (const auto& [letter, is_set] : {std::pair(IsLink, entry.kind == JobKind::Link),
                                       {Succeeded, entry.succeeded},
                                       {IsExternal, entry.is_external}})
    if (is_set)
      add(letter);
  add(TargetName, entry.target);
  add(Directory, shortened(entry.directory));
  if (!entry.source.empty())
    add(Source, shortened(entry.source));
  add(OutputFile, shortened(entry.output));
  for (const auto& [letter, words] :
       {std::pair(LauncherWord, &entry.launcher), {Argument, &entry.args}, {Added, &entry.added}})
    for (const std::string& word : *words)
      add(letter, word);
  add(End);
  write_file(entry_file(entry.output), text);
}

void Journal::begin(const JournalEntry& entry) const {
  // ext4 starts writing to the disk if a file is renamed over another.
  fs::remove(entry_file(entry.output));
  fs::remove(depfile_of(entry.output));
  write(entry);
}

void Journal::mark_succeeded(const fs::path& output) const {
  const fs::path file = entry_file(output);
  Descriptor(file, O_WRONLY | O_APPEND | O_CREAT).write(std::string{Succeeded, '\0'}, file);
}

std::optional<JournalEntry> Journal::read(const fs::path& file) const {
  const Strings fields = is_plain_file(file) ? split(read_file(file), '\0') : Strings();
  if (fields.size() < 2 || fields.front() != journal_heading || !contains(fields, std::string{End}))
    return std::nullopt;
  JournalEntry entry;
  for (auto field = fields.begin() + 1; field != fields.end(); ++field) {
    std::string value = field->substr(1);
    switch (field->front()) {
    case IsLink:
      entry.kind = JobKind::Link;
      break;
    case Succeeded:
      entry.succeeded = true;
      break;
    case IsExternal:
      entry.is_external = true;
      break;
    case TargetName:
      entry.target = value;
      break;
    case Directory:
      entry.directory = respelled(value);
      break;
    case Source:
      entry.source = respelled(value);
      break;
    case OutputFile:
      entry.output = respelled(value);
      break;
    case LauncherWord:
      entry.launcher.push_back(std::move(value));
      break;
    case Argument:
      entry.args.push_back(std::move(value));
      break;
    case Added:
      entry.added.push_back(std::move(value));
      break;
    default:
      break;
    }
  }
  return entry;
}

std::optional<JournalEntry> Journal::find(const fs::path& output) const {
  return read(entry_file(output));
}

void Journal::for_each(const std::function<void(JournalEntry)>& visit) const {
  const fs::path place = folder();
  for (const std::string& name : names_in(place))
    if (!contains(name, "."))
      if (std::optional<JournalEntry> entry = read(place / name))
        visit(std::move(*entry));
}

std::vector<JournalEntry> Journal::compiles(const std::string& part) const {
  std::vector<JournalEntry> found;
  for_each([&](JournalEntry entry) {
    if (entry.kind == JobKind::Compile && contains(entry.source.native(), part) &&
        ((entry.is_external && entry.succeeded) || fs::exists(entry.output)))
      found.push_back(std::move(entry));
  });
  std::ranges::sort(found, {}, &JournalEntry::output);
  return found;
}

fs::file_time_type Journal::last_written() const {
  std::error_code absent;
  return fs::last_write_time(folder(), absent); // An entry is renamed into it.
}

fs::path Journal::first_compiled_after(fs::file_time_type time) const {
  if (last_written() == time)
    return {};
  std::map<fs::file_time_type, fs::path> later;
  for (const JournalEntry& compile : compiles())
    if (const auto ended = fs::last_write_time(entry_file(compile.output)); ended > time)
      later[ended] = compile.output;
  return later.empty() ? fs::path() : later.begin()->second;
}

} // namespace pgo_build
