#include "pgo_build/actions/verify.hpp"

#include "pgo_build/actions/native_code.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <fmt/format.h>

namespace pgo_build {
namespace {

void verify_not_instrumented(const fs::path& file, const std::string& name) {
  const ElfInfo info = read_elf(file);
  bool instrumented =
      info.sections.contains("__llvm_prf_cnts") || info.sections.contains(".bolt.instr.counters");
  // A large program's symbols are costly to read, and GCC's instrumentation has no section.
  constexpr std::uintmax_t large = 50 << 20;
  if (fs::file_size(file) < large)
    for_each_function_symbol(file, [&](std::string_view symbol) {
      instrumented = instrumented || symbol == "__gcov_init";
    });
  if (instrumented)
    throw failure(name + " is instrumented, and would ship slow",
                  "take the profiling or coverage flags out of the project and of CFLAGS");
}

void verify_libraries(const fs::path& file, const std::string& name, const Verify& settings,
                      StepContext& context) {
  for (const auto& [library, place] : loaded_libraries(file)) {
    if (place.empty())
      context.warn(fmt::format("{} needs {}, which the loader does not find; set an INSTALL_RPATH "
                               "that starts with $ORIGIN, or LD_LIBRARY_PATH",
                               name, library));
    else if (is_within(real_path(place), settings.out / "optimized"))
      throw failure(fmt::format("{} would load {} from the build tree", name, place.string()),
                    "install that library, and set an INSTALL_RPATH that starts with $ORIGIN");
  }
}

class VerifyAction final : public Action, Verify {
public:
  explicit VerifyAction(Verify settings) : Verify(std::move(settings)) {}

  [[nodiscard]] Commands preview() const override {
    return is_toolchain ? preview_toolchain_checks(work / "moved", work) : Commands();
  }

  Outcome run(StepContext& context) override {
    make_empty(work);
    Verify moved = *this;
    moved.prefix = prefix.linked_at(work / "moved");
    verify_prefix(moved, context);
    fs::remove_all(work);
    return {};
  }
};

} // namespace

void verify_prefix(const Verify& settings, StepContext& context) {
  const Prefix& prefix = settings.prefix;
  for (const auto& [product, name] : prefix.products) {
    const fs::path file = prefix.file_of(product);
    context.log("checking " + name.string());
    if (!fs::exists(file) || !is_within(file, real_path(prefix.root)))
      throw failure(name.string() + " does not survive a move of the install prefix",
                    "let the install rules make relative symbolic links");
    if (holds_bitcode(file))
      throw failure(name.string() + " holds bitcode, which other linkers cannot use",
                    "build with --lto=off");
    if (is_elf(file)) {
      verify_not_instrumented(file, name);
      verify_libraries(file, name, settings, context);
    }
  }
  if (settings.is_toolchain)
    verify_toolchain(prefix.root, settings.work, context);
}

std::unique_ptr<Action> make_action(Verify settings) {
  return std::make_unique<VerifyAction>(std::move(settings));
}

} // namespace pgo_build
