cmake_minimum_required(VERSION 3.22)
project(pgo-build VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Turns a source tree into its fastest build with one command")

include(CTest)
include(GNUInstallDirs)

option(PGO_BUILD_WERROR "Treat compiler warnings as errors" OFF)
option(PGO_BUILD_FUZZ "Build with clang's libFuzzer and sanitizers, and add the fuzzers" OFF)
# Most of a compile here is spent in the same few headers, so a layer is one translation unit.
option(CMAKE_UNITY_BUILD "Compile each layer as one file; OFF suits editing" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    $<$<BOOL:${PGO_BUILD_WERROR}>:-Werror>
                    # GCC 12 reports overlaps inside std::string that cannot happen (its bug 105651).
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# By default GCC spends a tenth of such a compile on collecting garbage, to save a quarter of its memory.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)

if(PGO_BUILD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# pkg-config takes minutes over the dependencies of a recent RE2. Debian 12's has no CMake package.
find_package(re2 CONFIG QUIET)
if(NOT re2_FOUND)
  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
  add_library(re2::re2 ALIAS PkgConfig::re2)
endif()

add_subdirectory(src)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
if(PGO_BUILD_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
