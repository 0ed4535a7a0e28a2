// How pgo-build-cc was called, and what the compiler's command is for.
#pragma once

#include "pgo_build/support/files.hpp"

namespace pgo_build {

struct WrapperCall {
  fs::path tree;            ///< The stage's; empty if it runs in none.
  std::string target;       ///< --for: the CMake target, whose flags it adds.
  bool is_external = false; ///< --external: it stands in for the compiler of an inner build.
  bool is_fortran = false;  ///< --fortran
  bool is_plain = false;    ///< --plain: the compiler is not clang, so there is no parse cache.
  Strings launcher;         ///< --via, once for each word.
  Strings command;          ///< The compiler and its arguments.

  [[nodiscard]] bool adds_flags() const { return is_external || !target.empty(); }
};

/// `words` begin with the program's own name.
WrapperCall read_call(const Strings& words);

struct CommandShape {
  enum class Action : std::uint8_t {
    Other, ///< It preprocesses, prints something, or links partially.
    Check, ///< -S or -fsyntax-only
    Compile,
    Link ///< And compiles first, if it has sources.
  };

  Action action = Action::Link;
  std::vector<std::size_t> sources;      ///< Places in the command.
  std::vector<std::size_t> other_inputs; ///< Objects, libraries and assembly.
  std::size_t first_input = 0; ///< The place of the first object or of -o; 0 if there is none.
  bool names_language = false; ///< By -x.
  std::string output;
  std::string depfile; ///< That of a compile, or that of the linker.
};

/// Takes any command for a GCC or a clang, as people write them in makefiles.
CommandShape shape_of_command(const Strings& command);

} // namespace pgo_build
