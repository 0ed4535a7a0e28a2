// The command line: pebble SCRIPT.
#include "evaluator.hpp"
#include "parser.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

namespace {

std::string read_script(const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::system_error(errno, std::generic_category());
  return {std::istreambuf_iterator<char>(file), {}};
}

int complain(const char* path, const pebble::ScriptError& error) {
  std::fprintf(stderr, "%s:%d: error: %s\n", path, error.line, error.what());
  return 1;
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: pebble SCRIPT\n", stderr);
    return 2;
  }
  const char* const path = argv[1];
  try {
    const pebble::Program program = pebble::parse(read_script(path));
    pebble::ScriptError error(0, "");
    return pebble_evaluate(program, error) ? 0 : complain(path, error);
  } catch (const pebble::ScriptError& error) {
    return complain(path, error);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", path, error.what());
    return 2;
  }
}
