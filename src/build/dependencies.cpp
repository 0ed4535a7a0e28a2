#include "pgo_build/build/dependencies.hpp"

#include "pgo_build/support/hash.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <array>
#include <cstring>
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

bool is_existing_file(const std::string& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

class DependencyReader {
public:
  explicit DependencyReader(const fs::path& tree) : tree_(tree), result_{.tree = tree} {}

  Dependencies read_ninja() {
    for_each_long_line(tree_ / "build.ninja", [&](std::string_view line) {
      if (line.starts_with("build "))
        start_ninja_statement(rule_words(line.substr(6), '$'));
      else if (const std::size_t equals = line.find(" = "); open_ && equals != std::string::npos)
        read_ninja_variable(trim(line.substr(0, equals)), line.substr(equals + 3));
    });
    read_deps_log();
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(tree_ / "CMakeFiles", absent))
      if (entry.path().native().ends_with(".link.d"))
        read_linker_list(entry.path(), tree_);
    return std::move(result_);
  }

  Dependencies read_make() {
    for_each_long_line(tree_ / "CMakeFiles/TargetDirectories.txt",
                       [&](std::string_view folder) { target_folders_.emplace(folder); });
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree_, absent)) {
      const fs::path& file = entry.path();
      const fs::path folder = file.parent_path();
      if (file.native().ends_with(".link.d"))
        read_linker_list(file, folder.parent_path());
      else if (file.filename() == "link.d") // CMake's own, from version 3.27 on.
        read_linker_list(file, folder.parent_path().parent_path());
      else if (file.filename() == "build.make" && target_folders_.contains(folder))
        read_makefile(file);
      else if (file.native().ends_with(".o.d") || file.native().ends_with("depend.make"))
        read_depfile(file);
    }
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

  /// Takes the absolute paths in a command for inputs of the last rule, or for folders it searches.
  void add_mentions(std::string_view command) {
    const auto [known, is_new] = mentions_.try_emplace(hash_number(command));
    for (const std::string& word :
         is_new ? shell_split(replace_all(command, "$$", "$")) : Strings()) {
      for (const std::string& part : split(word, ',')) {
        const std::size_t slash = part.find('/');
        const std::string_view before = std::string_view(part).substr(0, slash);
        const bool starts_path = before.empty() || before.ends_with('=') || before == "@" ||
                                 before == "<" || (before.size() == 2 && before[0] == '-');
        if (slash == std::string::npos || !starts_path)
          continue;
        if (const std::string path = part.substr(slash); is_existing_file(path))
          known->second.push_back(id_of(path, false));
        else if (!contains(path, "="))
          result_.folders.insert((fs::path(path) / "").lexically_normal().parent_path());
      }
    }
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
    } else if (name == "depfile") {
      rule.script.reset();
      const Ids outputs = rule.outputs;
      read_depfile(tree_ / join(rule_words(value, '$'), " "));
      result_.rules.push_back({outputs, {}}); // For the variables that follow.
    }
  }

  void read_deps_log() {
    Strings paths;
    std::map<std::uint32_t, Ids> latest;
    read_ninja_deps(tree_ / ".ninja_deps", [&](const NinjaDepsRecord& record) {
      if (record.words.empty())
        paths.emplace_back(record.path);
      else
        latest[record.words[0]].assign(record.words.begin() + 3, record.words.end());
    });
    Ids ids;
    for (const std::string& path : paths)
      ids.push_back(id_of(path));
    for (auto& [output, inputs] : latest) {
      if (output >= ids.size() || !add_rule(Ids{ids[output]}))
        continue;
      std::erase_if(inputs, [&](std::uint32_t input) { return input >= ids.size(); });
      for (std::uint32_t& input : inputs)
        input = ids[input];
      result_.rules.back().inputs = std::move(inputs);
    }
  }

  void read_depfile(const fs::path& file) {
    std::string rule;
    for_each_long_line(file, [&](std::string_view line) {
      const bool goes_on = line.ends_with('\\');
      rule.append(line.substr(0, line.size() - (goes_on ? 1 : 0))) += ' ';
      if (goes_on)
        return;
      if (const Strings words = rule_words(std::exchange(rule, ""), '\\');
          !words.empty() && words.back() != ":")
        add_rule(words);
    });
  }

  /// A linker writes one path on each line. GNU ld does not escape blanks.
  void read_linker_list(const fs::path& file, const fs::path& working_folder) {
    std::optional<bool> is_wanted;
    for_each_long_line(file, [&](std::string_view line) {
      if (line.ends_with(" \\"))
        line.remove_suffix(2);
      Strings words = rule_words(line, '\\');
      std::erase(words, ":");
      const std::string path = working_folder / join(words, " ");
      if (!is_wanted)
        is_wanted = add_rule(Ids{id_of(path)});
      else if (*is_wanted && line.starts_with(' '))
        result_.rules.back().inputs.push_back(id_of(path));
    });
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
  Dependencies result_;
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::unordered_map<std::uint64_t, Ids> mentions_; ///< By the command's hash.
  bool open_ = false;                               ///< The statement being read has a rule.
  bool may_be_script_ = false;
  std::set<fs::path> target_folders_; ///< A tree keeps those of former targets too.
};

} // namespace

Dependencies read_dependencies(Generator generator, const fs::path& tree) {
  DependencyReader reader(tree);
  return generator == Generator::Ninja ? reader.read_ninja() : reader.read_make();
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

// Version 4, which ninja writes since 1.10. Each record starts with its size; the top bit of that
// is set for dependencies. A path is padded with zeros, and followed by a checksum.
void read_ninja_deps(const fs::path& file,
                     const std::function<void(const NinjaDepsRecord&)>& visit) {
  constexpr std::string_view header("# ninjadeps\n\4\0\0\0", 16);
  constexpr std::uint32_t top_bit = 1U << 31;
  constexpr std::uint32_t largest_record = 1U << 24;
  std::ifstream input(file, std::ios::binary);
  std::string bytes;
  const auto read = [&](std::size_t size) {
    bytes.resize(size);
    return static_cast<bool>(input.read(bytes.data(), std::ssize(bytes)));
  };
  if (!read(header.size()) || bytes != header)
    return;
  std::uint32_t first = 0;
  for (std::size_t offset = header.size(); read(sizeof first);
       offset += sizeof first + bytes.size()) {
    std::memcpy(&first, bytes.data(), sizeof first);
    const std::uint32_t size = first & ~top_bit;
    if (size > largest_record || size < (first == size ? 8 : 12) || !read(size))
      return;
    NinjaDepsRecord record{.offset = offset};
    if (first == size) {
      record.path =
          std::string_view(bytes).substr(0, std::min<std::size_t>(bytes.find('\0'), size - 4));
    } else {
      record.words.resize(size / 4);
      std::memcpy(record.words.data(), bytes.data(), record.words.size() * 4);
    }
    visit(record);
  }
}

void fill_empty_depfiles(const fs::path& tree) {
  std::string statement;
  for_each_long_line(tree / "build.ninja", [&](std::string_view line) {
    constexpr std::string_view variable = "  depfile = ";
    if (line.starts_with("build "))
      statement = line;
    if (!line.starts_with(variable))
      return;
    const fs::path file = tree / join(rule_words(line.substr(variable.size()), '$'), " ");
    if (is_existing_file(file) && fs::is_empty(file))
      write_file(file, replace_all(rule_words(statement, '$').at(1), " ", "\\ ") + ":\n");
  });
}

} // namespace pgo_build
