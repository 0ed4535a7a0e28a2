#include "pgo_build/ship/publish.hpp"

#include <set>

namespace pgo_build {
namespace {

struct Publish {
  Prefix from;
  fs::path final_folder;
  fs::path work; ///< A private folder on the same disk.

  [[nodiscard]] Commands preview() const {
    return {{.args = {"cp", "-RT", from.root, final_folder}, .cwd = final_folder.parent_path()}};
  }

  Outcome<> run(StepContext& context) const {
    const fs::path next = work / "next";
    const fs::path list = work / "published-files";
    fs::create_directories(work);
    context.out().discard(next);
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
    context.out().discard(next);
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

StepId add_publish(Plan& plan, const Shipment& shipment, const StepIds& gates) {
  const fs::path folder = plan.layout.final_folder();
  plan.will_write(folder);
  return plan.graph.add(
      {"final.publish", {shipment.prepared}, gates}, [=, &plan](const Results& results) {
        return Publish{shipment.prefix(results), folder, plan.layout.publishing()};
      });
}

} // namespace pgo_build
