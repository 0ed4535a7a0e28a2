// A copy of a profile that holds no path of the machine that made it, and the way back.
//
// clang names a static function "PATH;NAME". The copy keeps only the base name of PATH, which
// caches/pgo.cmake has clang look for too; files with the same base name keep a relative path.
// GCC names a profile after its object, whose name holds the path of a source outside the project.
#pragma once

#include "pgo_build/profile/profile.hpp"

namespace pgo_build {

struct ProfilePlaces {
  fs::path source;   ///< The folder of the project's top build file.
  fs::path checkout; ///< `source`, or the repository around it.
  fs::path out;      ///< Each folder in it is a build folder.
};

/// By a file's name in the copy, where it is: "source/" or "build/", and a path from that folder;
/// or "given/" and the relative path by which the compiler was given the file, as ccache does.
using PortableFiles = std::map<std::string, std::string>;

/// The same counts give the same bytes.
PortableFiles write_portable_profile(const fs::path& input, const fs::path& output,
                                     const ProfilePlaces& places, const ProfileTools& tools);

/// Writes the profile that a build in the folder `build` reads without further options.
void write_local_profile(const fs::path& input, const fs::path& output, const PortableFiles& files,
                         const ProfilePlaces& places, const fs::path& build,
                         const ProfileTools& tools);

} // namespace pgo_build
