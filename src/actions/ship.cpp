#include "pgo_build/actions/ship.hpp"

#include "pgo_build/support/elf.hpp"

#include <set>

namespace pgo_build {
namespace {

class PrepareAction final : public Action, Prepare {
public:
  explicit PrepareAction(Prepare settings) : Prepare(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    if (llvm_strip.empty())
      return {};
    return {strip_command("<each program and shared library>", "<its stripped copy>")};
  }

  void describe(Inputs& inputs) const override {
    inputs.value("the variant to ship", variant);
    inputs.value("--strip", llvm_strip.empty() ? "off" : "on");
  }

  Outcome run(StepContext& context) override {
    const Prefix prefix = from.linked_at(root);
    if (!llvm_strip.empty())
      for (const fs::path& file : loadable_files(root))
        strip(file, context);
    Outcome outcome{.facts = prefix.to_facts(), .outputs = {root}};
    outcome.facts["variant"] = variant;
    return outcome;
  }

private:
  [[nodiscard]] Command strip_command(const fs::path& file, const fs::path& stripped) const {
    // BOLT's note is what tells that a file must not be BOLTed again.
    return {.args = {llvm_strip, "--keep-section=.note.bolt_info", file, "-o", stripped},
            .cwd = root};
  }

  void strip(const fs::path& file, StepContext& context) const {
    const std::string fix = "leave out --strip, or install a newer llvm-strip";
    const fs::path stripped = root.string() + ".stripped";
    context.check(strip_command(file, stripped), fix);
    // Some strips rearrange what BOLT wrote, exit 0, and leave a program that crashes.
    if (hash_loaded_image(stripped) != hash_loaded_image(file))
      throw failure(
          "stripping changed the code or data of " + file.lexically_relative(root).string(), fix);
    fs::permissions(stripped, fs::status(file).permissions());
    fs::rename(stripped, file);
  }
};

class PublishAction final : public Action, Publish {
public:
  explicit PublishAction(Publish settings) : Publish(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    return {{.args = {"cp", "-RT", from.root, final_folder}, .cwd = final_folder.parent_path()}};
  }

  Outcome run(StepContext& context) override {
    const fs::path next = work / "next";
    const fs::path list = work / "published-files";
    fs::create_directories(work);
    fs::remove_all(next);
    fs::copy(from.root, next, fs::copy_options::recursive | fs::copy_options::copy_symlinks);

    Strings names;
    for (const fs::path& file : files_under(next))
      names.push_back(file.lexically_relative(next));
    const Strings earlier = fs::exists(list) ? split(read_file(list), '\n') : Strings();
    keep_foreign_files({earlier.begin(), earlier.end()}, next, context);
    // The list names the files of both versions for as long as either may be in place.
    write_file(list, join(earlier, "\n") + "\n" + join(names, "\n"));
    exchange_folders(next, final_folder);
    write_file(list, join(names, "\n"));
    fs::remove_all(next);
    return {.outputs = {final_folder}};
  }

private:
  void keep_foreign_files(const std::set<std::string>& ours, const fs::path& next,
                          StepContext& context) const {
    for (const fs::path& file : files_under(final_folder)) {
      const fs::path name = file.lexically_relative(final_folder);
      if (ours.contains(name) || fs::exists(fs::symlink_status(next / name)))
        continue;
      fs::create_directories((next / name).parent_path());
      fs::copy(file, next / name, fs::copy_options::copy_symlinks);
      context.log("kept " + file.string() + ", which pgo-build did not create");
    }
  }
};

} // namespace

std::unique_ptr<Action> make_action(Prepare settings) {
  return std::make_unique<PrepareAction>(std::move(settings));
}

std::unique_ptr<Action> make_action(Publish settings) {
  return std::make_unique<PublishAction>(std::move(settings));
}

} // namespace pgo_build
