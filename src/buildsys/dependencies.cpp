#include "pgo_build/buildsys/dependencies.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <unordered_map>

namespace pgo_build {
namespace {

using Ids = Dependencies::Ids;

/// The words of a ninja statement or a make rule. A colon that ends the outputs is a word of its
/// own. `escape` takes the special meaning from a blank, a colon or a dollar sign.
Strings rule_words(std::string_view line, char escape) {
  Strings words(1);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char next = i + 1 < line.size() ? line[i + 1] : ' ';
    if ((line[i] == escape && contains(" :#", {&next, 1})) || (line[i] == '$' && next == '$')) {
      words.back() += next;
      ++i;
    } else if (line[i] == ':' && next == ' ') {
      append(words, {":", ""});
    } else if (line[i] == ' ') {
      words.emplace_back();
    } else {
      words.back() += line[i];
    }
  }
  std::erase(words, "");
  return words;
}

std::string without_ninja_escapes(std::string_view value) {
  std::string text;
  for (std::size_t i = 0; i < value.size(); ++i)
    text += value[i] == '$' && i + 1 < value.size() ? value[++i] : value[i];
  return text;
}

/// False for the lines that CMake itself puts into a makefile's recipes.
bool is_projects_command(std::string_view line) {
  constexpr std::array own{"cmake_echo_color", "cmake_link_script", "cmake_symlink_",
                           "cmake_clean_target.cmake", "touch_nocreate"};
  return std::ranges::none_of(own, [&](const char* word) { return contains(line, word); });
}

/// Lines of any length; none if the file is absent.
void for_each_long_line(const fs::path& file, const LineSink& sink) {
  std::ifstream input(file);
  for (std::string line; std::getline(input, line);)
    sink(line);
}

/// Gives the words of each rule that has inputs.
void for_each_depfile_rule(const fs::path& file, const std::function<void(const Strings&)>& visit) {
  std::string rule;
  for_each_long_line(file, [&](std::string_view line) {
    const bool goes_on = line.ends_with('\\');
    rule.append(line.substr(0, line.size() - (goes_on ? 1 : 0))) += ' ';
    if (goes_on)
      return;
    if (const Strings words = rule_words(std::exchange(rule, ""), '\\');
        !words.empty() && words.back() != ":")
      visit(words);
  });
}

bool is_existing_file(const std::string& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

class DependencyReader {
public:
  explicit DependencyReader(const fs::path& tree)
      : tree_(tree), journal_(tree), result_{.tree = tree} {}

  Dependencies read_ninja() {
    for_each_long_line(tree_ / "build.ninja", [&](std::string_view line) {
      if (line.starts_with("build "))
        start_ninja_statement(rule_words(line.substr(6), '$'));
      else if (const std::size_t equals = line.find(" = "); open_ && equals != std::string::npos)
        read_ninja_variable(trim(line.substr(0, equals)), line.substr(equals + 3));
    });
    read_journal();
    return std::move(result_);
  }

  Dependencies read_make() {
    for_each_long_line(tree_ / "CMakeFiles/TargetDirectories.txt",
                       [&](std::string_view folder) { target_folders_.emplace(folder); });
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree_, absent)) {
      const fs::path& file = entry.path();
      const fs::path folder = file.parent_path();
      if (file.filename() == "build.make" && target_folders_.contains(folder))
        read_makefile(file);
      else if (file.native().ends_with("depend.make") ||
               (file.native().ends_with(".o.d") && !is_in_journal(folder / file.stem())))
        read_depfile(file);
    }
    read_journal();
    return std::move(result_);
  }

  Dependencies read_journal_alone() {
    journal_.for_each([&](const JournalEntry& entry) {
      const std::uint32_t output = id_of(entry.output);
      result_.files[output].is_made = true;
      result_.rules.push_back({{output}, {}}); // Also if make has deleted it.
      add_inputs_of(entry, entry.args);
    });
    return std::move(result_);
  }

private:
  std::uint32_t id_of(const std::string& name, bool is_named = true) {
    const auto [known, is_new] = ids_.try_emplace(name, result_.files.size());
    std::uint32_t& id = known->second;
    if (is_new) {
      const fs::path whole = tree_ / name;
      // Dropping "folder/.." from the text is wrong where the folder is a link, as /lib is.
      std::error_code unreadable;
      const fs::path path = contains(name, "/../") && name.starts_with('/')
                                ? fs::weakly_canonical(whole, unreadable)
                                : whole.lexically_normal();
      id = ids_.try_emplace(path, id).first->second;
      if (id == result_.files.size())
        result_.files.push_back({path});
    }
    result_.files[id].is_named = result_.files[id].is_named || is_named;
    return id;
  }

  /// False, and no rule, if none of the outputs exists.
  bool add_rule(Ids outputs) {
    for (const std::uint32_t id : outputs)
      result_.files[id].is_made = true;
    std::erase_if(outputs, [&](auto id) { return !is_existing_file(result_.files[id].path); });
    if (outputs.empty())
      return false;
    result_.rules.push_back({std::move(outputs), {}});
    return true;
  }

  /// Reads "OUTPUT... : INPUT...", up to the inputs that only have to come first.
  bool add_rule(const Strings& words) {
    const auto colon = std::ranges::find(words, ":");
    Ids outputs;
    for (auto word = words.begin(); colon != words.end() && word != colon; ++word)
      outputs.push_back(id_of(replace_all(*word, "${cmake_ninja_workdir}", "")));
    if (!add_rule(std::move(outputs)))
      return false;
    for (auto word = colon + 1; word != words.end() && *word != "||"; ++word)
      result_.rules.back().inputs.push_back(id_of(*word));
    return true;
  }

  /// The files that a command names by absolute paths. Any other such path is a searched folder.
  Ids files_mentioned_in(std::string_view command) {
    Ids files;
    for (const std::string& word : shell_split(replace_all(command, "$$", "$"))) {
      for (const std::string& part : split(word, ',')) {
        const std::size_t slash = part.find('/');
        const std::string_view before = std::string_view(part).substr(0, slash);
        const bool starts_path = before.empty() || before.ends_with('=') || before == "@" ||
                                 before == "<" || (before.size() == 2 && before[0] == '-');
        if (slash == std::string::npos || !starts_path)
          continue;
        if (const std::string path = part.substr(slash); is_existing_file(path))
          files.push_back(id_of(path, false));
        else if (!contains(path, "="))
          result_.folders.insert((fs::path(path) / "").lexically_normal().parent_path());
      }
    }
    return files;
  }

  /// Takes those for inputs of the last rule.
  void add_mentions(std::string_view command) {
    const auto [known, is_new] = mentions_.try_emplace(hash_number(command));
    if (is_new)
      known->second = files_mentioned_in(command);
    Ids& inputs = result_.rules.back().inputs;
    inputs.insert(inputs.end(), known->second.begin(), known->second.end());
  }

  void start_ninja_statement(Strings words) {
    std::erase(words, "|");
    const auto colon = std::ranges::find(words, ":");
    open_ = std::distance(colon, words.end()) > 1 &&
            !contains({"phony", "RERUN_CMAKE", "VERIFY_GLOBS"}, colon[1]);
    if (!open_)
      return;
    const bool is_custom = colon[1] == "CUSTOM_COMMAND";
    for (auto word = words.begin(); is_custom && word != colon; ++word)
      mark_generated(replace_all(*word, "${cmake_ninja_workdir}", ""));
    // A custom target's own output never exists, so it runs in every build anyway.
    may_be_script_ = is_custom && fs::exists(tree_ / words[0]);
    first_output_ = words[0];
    words.erase(colon + 1);
    open_ = add_rule(words);
  }

  void mark_generated(const std::string& name) {
    const std::uint32_t id = id_of(name);
    result_.files[id].is_generated = true;
  }

  void read_ninja_variable(std::string_view name, std::string_view value) {
    // POST_BUILD is left out: the files that it names are mostly those that it writes.
    if (name == "COMMAND" || name.ends_with("FLAGS") || name == "INCLUDES" ||
        name.starts_with("LINK_"))
      add_mentions(value);
    Dependencies::Rule& rule = result_.rules.back();
    if (name == "COMMAND" && may_be_script_) {
      rule.script = {.args = {"/bin/sh", "-c", without_ninja_escapes(value)}, .cwd = tree_};
    } else if (name == "DEFINES") {
      rule.definitions = value;
    } else if ((name == "PRE_LINK" || name == "POST_BUILD") && value != ":") {
      rule.has_link_commands = true;
    } else if (name == "depfile" || name == "DEP_FILE") {
      rule.script.reset();
      if (is_in_journal(result_.files[rule.outputs.front()].path))
        return;
      const fs::path depfile = tree_ / join(rule_words(value, '$'), " ");
      result_.depfiles[depfile] = first_output_;
      add_listed_inputs(depfile, tree_);
    }
  }

  [[nodiscard]] bool is_in_journal(const fs::path& output) const {
    return is_existing_file(journal_.depfile_of(output));
  }

  /// Covers the outputs that the build files know, and so none of an inner build.
  void read_journal() {
    journal_.for_each([&](const JournalEntry& entry) {
      const auto known = ids_.find(entry.output);
      if (known == ids_.end() || !result_.files[known->second].is_made ||
          !add_rule(Ids{known->second}))
        return;
      add_inputs_of(entry, entry.added);
    });
  }

  /// To the last rule. `words` are those of its command that no build file has.
  void add_inputs_of(const JournalEntry& entry, const Strings& words) {
    add_mentions(replace_all(shell_join(words), "$", "$$"));
    const fs::path depfile = journal_.depfile_of(entry.output);
    if (entry.kind == JobKind::Compile)
      add_listed_inputs(depfile, entry.directory);
    else
      for (const fs::path& file : linked_files_in(depfile, entry.directory))
        result_.rules.back().inputs.push_back(id_of(file));
  }

  /// Adds all that a depfile lists to the inputs of the last rule.
  void add_listed_inputs(const fs::path& file, const fs::path& working_folder) {
    for_each_depfile_rule(file, [&](const Strings& words) {
      const auto colon = std::ranges::find(words, ":");
      for (auto word = colon; word != words.end(); ++word)
        if (word != colon)
          result_.rules.back().inputs.push_back(
              id_of(word->starts_with('/') ? *word : (working_folder / *word).string()));
    });
  }

  void read_depfile(const fs::path& file) {
    for_each_depfile_rule(file, [&](const Strings& words) { add_rule(words); });
  }

  void read_makefile(const fs::path& file) {
    const fs::path folder = file.parent_path();
    const std::string flags =
        fs::exists(folder / "flags.make") ? read_file(folder / "flags.make") : "";
    std::string output; // Of the rule whose recipe comes next.
    bool is_link = false;
    for_each_long_line(file, [&](std::string_view line) {
      if (line.starts_with('\t')) {
        if (is_link && open_ && is_projects_command(line))
          result_.rules.back().has_link_commands = true;
        else if (!is_link && !output.empty() && !output.ends_with(".o"))
          read_custom_recipe(line, output, file);
        return;
      }
      const Strings words = line.starts_with('#') ? Strings() : rule_words(line, '\\');
      output = contains(words, ":") ? words[0] : "";
      open_ = add_rule(words);
      is_link = !output.empty() && words.back().ends_with("/link.txt");
      if (open_ && words.back().ends_with("/flags.make")) {
        add_mentions(flags);
        result_.rules.back().definitions = flags;
      } else if (open_ && is_link && fs::exists(folder / "link.txt")) {
        add_mentions(read_file(folder / "link.txt"));
      }
    });
  }

  void read_custom_recipe(std::string_view line, const std::string& output,
                          const fs::path& makefile) {
    mark_generated(output);
    if (!open_ || !is_projects_command(line))
      return;
    add_mentions(line);
    Dependencies::Rule& rule = result_.rules.back();
    if (contains(line, "cmake_transform_depfile")) // It comes last.
      rule.script.reset();
    else
      rule.script = {.args = {"make", "-s", "-f", makefile.lexically_relative(tree_), "--", output},
                     .cwd = tree_};
  }

  fs::path tree_;
  Journal journal_;
  Dependencies result_;
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::unordered_map<std::uint64_t, Ids> mentions_; ///< By the command's hash.
  bool open_ = false;                               ///< The statement being read has a rule.
  bool may_be_script_ = false;
  std::string first_output_;
  std::set<fs::path> target_folders_; ///< A tree keeps those of former targets too.
};

} // namespace

Dependencies read_dependencies(std::optional<Generator> generator, const fs::path& tree) {
  DependencyReader reader(tree);
  if (!generator)
    return reader.read_journal_alone();
  return generator == Generator::Ninja ? reader.read_ninja() : reader.read_make();
}

// A linker writes one path on each line. GNU ld does not escape blanks.
Paths linked_files_in(const fs::path& depfile, const fs::path& folder) {
  Paths files;
  for_each_long_line(depfile, [&](std::string_view line) {
    if (!line.starts_with(' '))
      return;
    if (line.ends_with(" \\"))
      line.remove_suffix(2);
    files.push_back(folder / join(rule_words(line, '\\'), " "));
  });
  return files;
}

bool Dependencies::compiles(const Rule& rule) const {
  const std::string& output = files[rule.outputs.front()].path;
  return output.ends_with(".o") || output.ends_with(".gch") || output.ends_with(".pch");
}

bool Dependencies::links(const Rule& rule) const {
  return std::ranges::any_of(rule.inputs,
                             [&](std::uint32_t id) { return files[id].path.ends_with(".o"); });
}

bool Dependencies::delete_outputs(const Rule& rule, const OutFolder& out) const {
  bool deleted = false;
  for (const std::uint32_t id : rule.outputs) {
    const fs::path output = files[id].path;
    if (is_within(output, tree) && is_within(real_path(output.parent_path()), real_path(tree))) {
      out.discard(output);
      deleted = true;
    }
  }
  return deleted;
}

void Dependencies::fill_empty_depfiles() const {
  for (const auto& [file, output] : depfiles)
    if (is_existing_file(file) && fs::is_empty(file))
      write_file(file, replace_all(output, " ", "\\ ") + ":\n");
}

} // namespace pgo_build
