# pgo-build-cc, the compiler launcher.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(pgo_build_parse_cache STATIC ${sources})
target_link_libraries(pgo_build_parse_cache PUBLIC pgo_build_support)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(pgo_build_parse_cache PRIVATE <algorithm> <chrono> <filesystem>
                            <functional> <map> <set> <span>)
endif()

# It starts once for every compile, and loading shared libraries would be most of that. So it takes
# only the files of the support layer that need none but xxHash, and links the C++ library in.
set(support_sources command.cpp error.cpp files.cpp hash.cpp quote.cpp text.cpp)
list(TRANSFORM support_sources PREPEND ../support/)
add_executable(pgo-build-cc main.cpp ${support_sources} $<TARGET_OBJECTS:pgo_build_parse_cache>)
target_include_directories(pgo-build-cc PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(pgo-build-cc PRIVATE PkgConfig::xxhash)
target_link_options(pgo-build-cc PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
install(TARGETS pgo-build-cc DESTINATION ${CMAKE_INSTALL_BINDIR})
