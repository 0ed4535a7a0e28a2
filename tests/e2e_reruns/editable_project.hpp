// A project whose program prints a number from each kind of place that a build can read.
#pragma once

#include "harness/project.hpp"

#include <functional>
#include <map>

namespace pgo_build::test {

/// How a file gets its new contents.
enum class Manner : std::uint8_t { Plainly, UnderItsOldDate, MovedInWithAnOlderDate, DuringAStep };

class EditableProject {
public:
  EditableProject();

  /// Gives a dial the next number. The program prints "NAME=NUMBER" for each.
  void turn(const std::string& dial, Manner manner = Manner::Plainly);
  /// Makes the turn that waits for a step, if no step came to it.
  void catch_up() const;
  /// Replaces every file of the source folder by a copy, as a new checkout does.
  void check_out_anew() const;

  [[nodiscard]] Strings names() const;
  [[nodiscard]] Strings expected_lines() const;

  Project project;
  fs::path outside = project.scratch / "outside";
  /// Where a turn `DuringAStep` happens: "train", or such as "optimized.configure".
  std::string moment = "train";

private:
  using Setter = std::function<void(const std::string& number)>;

  void add_file_dials();
  void add_other_dials();
  void add_file_dial(const std::string& name, const fs::path& file, const std::string& text);
  void put(const fs::path& file, const std::string& contents) const;
  [[nodiscard]] std::string library_returning(const std::string& function,
                                              const std::string& number) const;

  std::map<std::string, Setter> setters_;
  std::map<std::string, int> numbers_;
  Manner manner_ = Manner::Plainly;
};

} // namespace pgo_build::test
