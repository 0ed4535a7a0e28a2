# Each layer is a static library of the sources in its folder.
function(pgo_build_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(pgo_build_${name} STATIC ${sources})
  target_include_directories(pgo_build_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(pgo_build_${name} ${ARGN})
  # The driver spends its time waiting for compilers; optimizing it further only slows this build.
  if(NOT name STREQUAL "parse_cache")
    target_compile_options(pgo_build_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(pgo_build_${name} PRIVATE <algorithm> <chrono> <filesystem> <fstream>
                              <functional> <map> <set> <fmt/format.h> <nlohmann/json.hpp>)
  endif()
endfunction()

pgo_build_layer(support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                PRIVATE Boost::headers PkgConfig::libelf PkgConfig::xxhash)
pgo_build_layer(journal PUBLIC pgo_build_support)
pgo_build_layer(engine PUBLIC pgo_build_support)
pgo_build_layer(cmake PUBLIC pgo_build_journal)
pgo_build_layer(toolchain PUBLIC pgo_build_support)
pgo_build_layer(profile PUBLIC pgo_build_support PRIVATE PkgConfig::libmd)
pgo_build_layer(pipeline PUBLIC pgo_build_support PRIVATE re2::re2)
pgo_build_layer(report PUBLIC pgo_build_engine PRIVATE spdlog::spdlog)
pgo_build_layer(plan PUBLIC pgo_build_report pgo_build_cmake pgo_build_toolchain pgo_build_profile
                pgo_build_pipeline pgo_build_journal Boost::headers)
set(below plan)
foreach(layer build buildsys workload pgo bolt measure ship project recipe tune)
  pgo_build_layer(${layer} PUBLIC pgo_build_${below})
  set(below ${layer})
endforeach()
target_link_libraries(pgo_build_workload PRIVATE re2::re2)
target_link_libraries(pgo_build_ship PRIVATE LibArchive::LibArchive PkgConfig::libmd)
pgo_build_layer(cli PUBLIC pgo_build_${below} PRIVATE CLI11::CLI11)
target_compile_definitions(pgo_build_support PRIVATE PGO_BUILD_VERSION="${PROJECT_VERSION}")

include(embed.cmake)
pgo_build_embed(pgo_build_support caches pipelines)

# pgo-build-cc, which every compile and link of a stage goes through.
pgo_build_layer(parse_cache PUBLIC pgo_build_support)
pgo_build_layer(wrapper PUBLIC pgo_build_parse_cache pgo_build_journal)

# It starts once for every compile, and loading shared libraries would be most of that. So it takes
# only the files of the support layer that need none but xxHash, and links the C++ library in.
set(support_sources command.cpp error.cpp files.cpp hash.cpp include_scan.cpp json.cpp quote.cpp
                    text.cpp)
list(TRANSFORM support_sources PREPEND support/)
add_executable(pgo-build-cc wrapper/main.cpp ${support_sources} $<TARGET_OBJECTS:pgo_build_wrapper>
               $<TARGET_OBJECTS:pgo_build_parse_cache> $<TARGET_OBJECTS:pgo_build_journal>)
target_include_directories(pgo-build-cc PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(pgo-build-cc PRIVATE PkgConfig::xxhash)
target_link_options(pgo-build-cc PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
install(TARGETS pgo-build-cc DESTINATION ${CMAKE_INSTALL_BINDIR})

add_executable(pgo-build cli/main.cpp)
target_link_libraries(pgo-build PRIVATE pgo_build_cli)
add_dependencies(pgo-build pgo-build-cc)
install(TARGETS pgo-build)
