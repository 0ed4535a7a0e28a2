#include "pgo_build/wrapper/call.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/error.hpp"

namespace pgo_build {
namespace {

/// The one that holds the link through which the program was called, or else the current folder.
fs::path find_tree(const fs::path& program) {
  if (program.parent_path().filename() == wrapper_folder_name)
    return fs::absolute(program).lexically_normal().parent_path().parent_path();
  for (fs::path folder = fs::current_path(); folder.has_relative_path();
       folder = folder.parent_path())
    if (std::error_code hidden; fs::exists(folder / wrapper_folder_name, hidden))
      return folder;
  return {};
}

bool takes_next_word(const std::string& option) {
  static const Strings options = split(
      "-o -MF -MT -MQ -x -include -imacros -include-pch -isystem -iquote -idirafter -isysroot "
      "-I -D -U -L -l -T -u -z -Xlinker -Xclang -Xassembler -Xpreprocessor -mllvm -target "
      "--sysroot --param",
      ' ');
  return contains(options, option);
}

bool is_source_name(const std::string& word) {
  return contains({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}, fs::path(word).extension().string());
}

void read_option(const std::string& option, const std::string& value, CommandShape& shape) {
  using enum CommandShape::Action;
  constexpr std::string_view link_list = "--dependency-file=";
  if (option.starts_with("-o"))
    shape.output = option == "-o" ? value : option.substr(2);
  else if (option.starts_with("-MF"))
    shape.depfile = option == "-MF" ? value : option.substr(3);
  else if (option.starts_with("-x"))
    shape.names_language = true;
  else if (contains({"-E", "-M", "-MM", "-r", "-###"}, option))
    shape.action = Other;
  else if ((option == "-S" || option == "-fsyntax-only") && shape.action != Other)
    shape.action = Check;
  else if (option == "-c" && shape.action == Link)
    shape.action = Compile;
  else if (const std::string word = option + value; contains(word, link_list))
    shape.depfile = word.substr(word.find(link_list) + link_list.size());
}

} // namespace

WrapperCall read_call(const Strings& words) {
  WrapperCall call{.tree = find_tree(words.at(0))};
  auto word = words.begin() + 1;
  for (; word != words.end(); ++word) {
    const std::string value = word->substr(word->find('=') + 1);
    if (word->starts_with("--via="))
      call.launcher.push_back(value);
    else if (word->starts_with("--for="))
      call.target = value;
    else if (*word == "--external")
      call.is_external = true;
    else if (*word == "--fortran")
      call.is_fortran = true;
    else if (*word == "--plain")
      call.is_plain = true;
    else if (!word->starts_with("--stamp=")) // That is for the build tool to see.
      break;
  }
  call.command = {word, words.end()};
  if (call.command.empty() || call.command.front().starts_with('-') ||
      (call.adds_flags() && call.tree.empty()))
    throw bad_input("no compiler to run, or no stage to run it in",
                    "pgo-build runs this program itself, as a compiler launcher",
                    {"usage: pgo-build-cc [--via=WORD]... COMPILER ARGS..."});
  return call;
}

CommandShape shape_of_command(const Strings& command) {
  CommandShape shape;
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    const bool is_object = word.ends_with(".o") || word.ends_with(".obj") || word.starts_with('@');
    if (shape.first_input == 0 && (word == "-o" || (is_object && !word.starts_with('-'))))
      shape.first_input = i;
    if (word.starts_with('-')) {
      const bool has_value = takes_next_word(word) && i + 1 < command.size();
      read_option(word, has_value ? command[++i] : "", shape);
    } else if (is_source_name(word)) {
      shape.sources.push_back(i);
    } else if (!word.starts_with('@')) {
      shape.other_inputs.push_back(i);
    }
  }
  if (shape.action == CommandShape::Action::Link && shape.sources.empty() &&
      shape.other_inputs.empty() && shape.first_input == 0)
    shape.action = CommandShape::Action::Other;
  return shape;
}

} // namespace pgo_build
