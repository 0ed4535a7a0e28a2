#include "pgo_build/wrapper/kept_object.hpp"

#include "pgo_build/parse_cache/child.hpp"
#include "pgo_build/parse_cache/compile.hpp"
#include "pgo_build/parse_cache/depfile.hpp"
#include "pgo_build/parse_cache/inputs.hpp"
#include "pgo_build/support/hash.hpp"

#include <algorithm>

// Beside the copy lies a key: the hash of the command, then of the inputs, then of the copy.

namespace pgo_build {
namespace {

fs::path with_ending(fs::path file, const char* ending) { return file += ending; }

/// With the notes of the profile's audit, if it has any.
void copy_object(const fs::path& from, const fs::path& to) {
  for (const char* ending : {"", ".pgo-notes"}) {
    fs::remove(with_ending(to, ending));
    if (fs::exists(with_ending(from, ending)))
      fs::copy_file(with_ending(from, ending), with_ending(to, ending));
  }
}

} // namespace

KeptObject::KeptObject(const Job& job, const Journal& journal)
    : job_(job), copy_(journal.kept_objects() / journal.entry_file(job.entry.output).filename()) {
  Hasher hasher;
  hasher.add_field("kept object 1", job.compiler);
  hasher.add_field("folder", job.entry.directory.native());
  for (const std::string& word : with_response_files_expanded(job.entry.args))
    hasher.add_field("word", word);
  command_hash_ = hasher.digest();
}

std::string KeptObject::hash_inputs() const {
  const std::string rule = is_plain_file(job_.depfile) ? read_file(job_.depfile) : "";
  Strings files = read_depfile(std::string_view(rule).substr(rule.find(": ") + 1));
  std::ranges::sort(files);
  Hasher hasher;
  for (const std::string& file : files) {
    if (!unchanged_since(file, started_))
      return "";
    const std::string text = read_file(file);
    if (contains(text, ".incbin"))
      return "";
    hasher.add_field(file, text);
  }
  return files.empty() ? "" : hasher.digest();
}

bool KeptObject::restore() const {
  const fs::path key_file = with_ending(copy_, ".key");
  const Strings key = is_plain_file(key_file) ? split(read_file(key_file), ' ') : Strings();
  if (key.size() != 3 || key[0] != command_hash_ || !is_plain_file(copy_) ||
      key[2] != hash_file(copy_))
    return false;
  Strings preprocess = job_.entry.args;
  std::ranges::replace(preprocess, std::string("-c"), std::string("-E"));
  *(std::ranges::find(preprocess, "-o") + 1) = "/dev/null";
  preprocess.emplace_back("-w");
  if (run_child(preprocess).wait_status != 0 || key[1] != hash_inputs())
    return false;
  copy_object(copy_, job_.entry.output);
  return true;
}

void KeptObject::keep() const {
  fs::remove(with_ending(copy_, ".key"));
  const std::string inputs = hash_inputs();
  if (inputs.empty() || !is_plain_file(job_.entry.output))
    return;
  fs::create_directories(copy_.parent_path());
  copy_object(job_.entry.output, copy_);
  write_file(with_ending(copy_, ".key"), command_hash_ + " " + inputs + " " + hash_file(copy_));
}

} // namespace pgo_build
