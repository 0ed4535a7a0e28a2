// Runs llvm-profdata, and traces its complaints back to the user's files.
#include "pgo_build/profile/profdata.hpp"

#include <csignal>
#include <fmt/format.h>

namespace pgo_build {
namespace {

/// The tool's list of inputs has no quoting, so it is given links named by this and a number.
constexpr std::string_view link_prefix = "pgo-build-input-";

struct ProfdataResult {
  ExitStatus status;
  std::string complaint; ///< The first line that makes the result unusable.
  OutputTail tail;
  Command command;

  [[nodiscard]] bool ok() const { return status.ok() && complaint.empty(); }
};

/// The tool exits 0 after saturating a count, and after dropping a function that does not match.
bool is_complaint(std::string_view line) {
  const std::string lower = to_lower(line);
  return lower.starts_with("warning: ") || lower.starts_with("error: ") ||
         (lower.starts_with(link_prefix) && !contains(lower, "value site count"));
}

class ProfdataInputs {
public:
  ProfdataInputs(const ProfileFiles& files, const ProfileTools& tools)
      : files_(files), tools_(tools) {
    for (std::size_t index = 0; index < files.size(); ++index)
      fs::create_symlink(fs::absolute(files[index].path), folder_.path() / link_name(index));
  }

  /// Merges the first `count` files.
  [[nodiscard]] ProfdataResult merge(std::size_t count, const Strings& options,
                                     const LineSink& on_output) const {
    std::string list;
    for (std::size_t index = 0; index < count; ++index)
      list += fmt::format("{},{}\n", files_[index].weight, link_name(index));
    write_file(folder_.path() / "inputs", list);

    const fs::path& tool = tools_.llvm_profdata;
    ProfdataResult result;
    // Each thread would hold a sum of its own, and take the files in no fixed order.
    result.command = {{tool.has_parent_path() ? fs::absolute(tool) : tool, "merge",
                       "--num-threads=1", "--input-files=inputs"},
                      folder_.path()};
    append(result.command.args, options);
    LineSplitter output(on_output ? on_output : [](std::string_view) {});
    const auto on_message = [&](std::string_view line) {
      result.tail.add(line);
      if (result.complaint.empty() && is_complaint(line))
        result.complaint = line;
    };
    result.status = tools_.runner.run(
        result.command,
        {.on_line = on_message, .on_stdout = [&](std::string_view bytes) { output.feed(bytes); }});
    output.finish();
    return result;
  }

  /// The file that a complaint names. A crash names none: then, the first that cannot be added.
  [[nodiscard]] std::size_t culprit(const std::string& complaint, const Strings& options) const {
    if (const std::size_t start = complaint.find(link_prefix); start != std::string::npos)
      return std::stoul(complaint.substr(start + link_prefix.size()));
    std::size_t good = 0;
    std::size_t bad = files_.size();
    while (bad - good > 1) {
      const std::size_t middle = (good + bad) / 2;
      (merge(middle, options, nullptr).ok() ? good : bad) = middle;
    }
    return good;
  }

  static std::string link_name(std::size_t index) {
    return fmt::format("{}{}", link_prefix, index);
  }

private:
  const ProfileFiles& files_;
  const ProfileTools& tools_;
  TemporaryFolder folder_;
};

Error profdata_refusal(const ProfileFile& file, const std::string& said, const fs::path& tool) {
  const Strings evidence{tool.string() + ": " + said};
  const std::string path = file.path.string();
  const std::string reason = to_lower(replace_all(said, path, ""));
  if (contains(reason, "counter overflow"))
    return overflowing_profile(file, evidence);
  if (contains(reason, "format version") || contains(reason, "version mismatch"))
    return bad_input(
        fmt::format("the profile {} has {} format version {}, which is too new or too old for {}",
                    path, file.format.encoding, file.format.version, tool.string()),
        "convert it with the llvm-profdata of the LLVM that wrote it: "
        "`llvm-profdata merge --text PROFILE -o PROFILE.txt` (add --sample for a sample profile)",
        evidence);
  if (contains(reason, "mismatch") || contains(reason, "cannot merge"))
    return bad_input("the profile " + path + " does not match the other inputs",
                     "merge profiles of the same sources, built with the same flags", evidence);
  return damaged_profile(file.path, evidence);
}

} // namespace

void run_profdata_merge(const ProfileFiles& files, const Strings& options,
                        const ProfileTools& tools, const LineSink& on_output) {
  if (tools.llvm_profdata.empty())
    throw bad_input("llvm-profdata is needed to read " + files.front().path.string(),
                    "install the LLVM tools that belong to your clang");
  const ProfdataInputs inputs(files, tools);
  const ProfdataResult result = inputs.merge(files.size(), options, on_output);
  if (result.ok())
    return;
  // A full disk or a kill is not the fault of any input.
  if (const std::string advice = result.tail.advice(result.status, "");
      !advice.empty() && result.status.signal != SIGABRT)
    throw failure("llvm-profdata " + result.status.describe(), advice,
                  result.tail.evidence(result.command));
  const std::size_t index = inputs.culprit(result.complaint, options);
  const ProfileFile& file = files.at(index);
  const std::string said =
      result.complaint.empty()
          ? result.status.describe()
          : replace_all(result.complaint, ProfdataInputs::link_name(index), file.path.string());
  throw profdata_refusal(file, said, tools.llvm_profdata);
}

} // namespace pgo_build
