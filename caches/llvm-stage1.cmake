# Stage1 of an LLVM toolchain: the least that can build the later stages. For `cmake -C`.
# A definition on the command line, or in an earlier cache, wins over these.
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(LLVM_TARGETS_TO_BUILD Native CACHE STRING "")
set(CLANG_ENABLE_STATIC_ANALYZER OFF CACHE BOOL "")
# ARCMT cannot be built without the analyzer.
set(CLANG_ENABLE_ARCMT ${CLANG_ENABLE_STATIC_ANALYZER} CACHE BOOL "")
include("${CMAKE_CURRENT_LIST_DIR}/llvm-compiler-rt.cmake")
