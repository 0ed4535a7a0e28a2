// A folder that training processes write raw profiles into, kept small by folding them into a sum.
#pragma once

#include "pgo_build/engine/out_folder.hpp"
#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

class RawFolder {
public:
  /// Adds these files to the sum. They are deleted afterwards.
  using Fold = std::function<void(const Paths& files)>;

  RawFolder(fs::path folder, std::string extension)
      : folder_(std::move(folder)), extension_(std::move(extension)) {}

  [[nodiscard]] const fs::path& path() const { return folder_; }

  /// Once there are many files or many bytes, folds those that no process will write again. While
  /// the disk use is high it holds `workload` still. `is_final` may keep a file where it is.
  void trim(const OutFolder& out, const Process& workload, const Fold& fold,
            const std::function<bool(const fs::path&)>& is_final = {});
  /// Folds all that is left. For when the workload has ended.
  void drain(const OutFolder& out, const Fold& fold);

private:
  [[nodiscard]] Paths list(const fs::path& folder) const;

  fs::path folder_;
  std::string extension_;
  std::uint64_t taken_ = 0;
};

/// Adds `files` to the profile `sum`, which need not exist yet.
void fold_profiles(const Paths& files, const fs::path& sum, const ProfileTools& tools);

} // namespace pgo_build
