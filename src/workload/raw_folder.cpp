#include "pgo_build/workload/raw_folder.hpp"

#include <algorithm>
#include <csignal>
#include <fcntl.h>

namespace pgo_build {
namespace {

constexpr std::size_t many_files = 64;
constexpr std::uintmax_t many_bytes = std::uintmax_t{400} << 20;

/// The kernel grants a write lease only if no other process has the file open or mapped.
bool is_in_use(const fs::path& file) {
  return ::fcntl(Descriptor(file, O_RDONLY).get(), F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
}

void fold_and_delete(const OutFolder& out, const Paths& files, const RawFolder::Fold& fold) {
  if (!files.empty())
    fold(files);
  for (const fs::path& file : files)
    out.discard(file);
}

} // namespace

void fold_profiles(const Paths& files, const fs::path& sum, const ProfileTools& tools) {
  std::vector<WeightedInput> inputs;
  for (const fs::path& file : files)
    inputs.push_back({1, file});
  if (inputs.empty())
    return;
  if (fs::exists(sum))
    inputs.push_back({1, sum});
  merge_profiles(inputs, sum, tools);
}

Paths RawFolder::list(const fs::path& folder) const {
  Paths files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent))
    if (entry.path().extension() == extension_)
      files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

void RawFolder::trim(const OutFolder& out, const Process& workload, const Fold& fold,
                     const std::function<bool(const fs::path&)>& is_final) {
  // A file is first moved aside, so that no new process opens it, and folded on a later call.
  const fs::path aside = folder_ / "aside";
  Paths ready = list(aside);
  std::erase_if(ready, is_in_use);
  const Paths fresh = list(folder_);
  std::uintmax_t bytes = 0;
  for (const Paths& files : {ready, fresh})
    for (const fs::path& file : files)
      bytes += fs::file_size(file);

  const bool hold = !ready.empty() && (bytes > many_bytes || fresh.size() > 4 * many_files);
  if (hold)
    workload.signal_group(SIGSTOP);
  fold_and_delete(out, ready, fold);
  if (hold)
    workload.signal_group(SIGCONT);

  if (fresh.size() <= many_files && bytes <= many_bytes)
    return;
  fs::create_directories(aside);
  for (const fs::path& file : list(folder_))
    if (!is_final || is_final(file))
      fs::rename(file,
                 aside / (file.stem().string() + "-" + std::to_string(++taken_) + extension_));
}

void RawFolder::drain(const OutFolder& out, const Fold& fold) {
  Paths files = list(folder_ / "aside");
  std::ranges::copy(list(folder_), std::back_inserter(files));
  fold_and_delete(out, files, fold);
}

} // namespace pgo_build
