#include "pgo_build/wrapper/respelling.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// As -MQ does.
std::string quoted_for_make(const std::string& name) {
  return replace_all(replace_all(replace_all(name, "$", "$$"), " ", "\\ "), "#", "\\#");
}

/// The values of an option that is written joined or apart, as -L and -l are.
Strings values_of_option(const Strings& command, const std::string& option) {
  Strings values;
  for (std::size_t i = 1; i < command.size(); ++i)
    if (command[i] == option && i + 1 < command.size())
      values.push_back(command[++i]);
    else if (command[i].starts_with(option))
      values.push_back(command[i].substr(option.size()));
  return values;
}

/// Those that a link may take, by a path or through -L and -l.
Paths possible_shared_libraries(const Strings& link) {
  Paths files;
  for (std::size_t i = 1; i < link.size(); ++i)
    if (!link[i].starts_with('-') && link[i - 1] != "-o" && !link[i - 1].ends_with("-soname") &&
        (link[i].ends_with(".so") || contains(link[i], ".so.")))
      files.emplace_back(link[i]);
  for (const std::string& folder : values_of_option(link, "-L"))
    for (const std::string& name : values_of_option(link, "-l"))
      files.push_back(fs::path(folder) /
                      (name.starts_with(':') ? name.substr(1) : "lib" + name + ".so"));
  return files;
}

} // namespace

Strings with_relative_paths(Strings command, const fs::path& folder, const Journal& journal) {
  if (journal.shortened(folder).is_absolute())
    return command;
  for (std::string& word : command) {
    const std::size_t slash = word.find('/');
    if (slash == std::string::npos ||
        !contains({"", "-I", "-o", "-isystem", "-iquote", "-idirafter"}, word.substr(0, slash)))
      continue;
    if (const fs::path path = word.substr(slash); journal.shortened(path).is_relative())
      word = word.substr(0, slash) + journal.respelled(path).lexically_relative(folder).string();
  }
  return command;
}

ListingCompile listing_its_inputs(const Strings& command, const std::string& object,
                                  const fs::path& otherwise) {
  ListingCompile compile;
  Strings targets;
  bool is_asked = false;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string& word = command[i];
    const std::string option = word.substr(0, word.starts_with("-o") ? 2 : 3);
    if (contains({"-o", "-MF", "-MT", "-MQ"}, option)) {
      const bool is_apart = word == option && i + 1 < command.size();
      const std::string value = is_apart ? command[++i] : word.substr(option.size());
      if (option == "-MF")
        compile.depfile = value;
      else if (option == "-MT")
        targets.push_back(value);
      else if (option == "-MQ")
        targets.push_back(quoted_for_make(value));
    } else if (word == "-MD" || word == "-MMD") {
      is_asked = true;
    } else if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
      compile.depfile = word.substr(word.rfind(',') + 1);
    } else if (word != "-MP") { // It matters only to a later build in the same tree.
      compile.args.push_back(word);
    }
  }
  if (compile.depfile.empty())
    compile.depfile = is_asked ? fs::path(object).replace_extension(".d") : otherwise;
  const std::string target = targets.empty() ? quoted_for_make(object) : join(targets, " ");
  append(compile.args, {"-MD", "-MT", target, "-MF", compile.depfile, "-o", object});
  return compile;
}

Strings run_path_flags(const Strings& link, const fs::path& folder, const fs::path& output,
                       const Journal& journal) {
  if (contains(link, "-static") || contains(link, "-static-pie"))
    return {};
  // Shipping drops the entries that end in "/.".
  Strings entries;
  for (const fs::path& name : possible_shared_libraries(link))
    if (const fs::path file = journal.respelled(folder / name);
        journal.shortened(file).is_relative() && file.extension() != ".a" && fs::exists(file))
      append_new(entries,
                 {"$ORIGIN/" +
                  file.parent_path().lexically_relative(output.parent_path()).string() + "/."});
  if (entries.empty())
    return {};
  std::string room = "$ORIGIN";
  for (int i = 0; i < 40; ++i)
    room += "/.";
  entries.push_back(room);
  return {"-Xlinker", "-rpath=" + join(entries, ":")};
}

} // namespace pgo_build
