find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_harness PUBLIC pgo_build_journal GTest::gmock_main rapidcheck)
target_compile_definitions(test_harness PRIVATE PGO_BUILD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PGO_BUILD_BINARY_DIR="${PROJECT_BINARY_DIR}")

# One program, NAME_tests, from the sources in the folder NAME. The other arguments are libraries.
function(pgo_build_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_harness ${ARGN})
  target_compile_options(${name}_tests PRIVATE -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 LABELS ${name} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

foreach(layer support journal engine cmake toolchain profile pipeline report)
  pgo_build_tests(${layer} pgo_build_${layer})
endforeach()
# A feature's tests may plan a whole pipeline.
foreach(layer plan build buildsys workload pgo bolt measure ship project recipe tune)
  pgo_build_tests(${layer} pgo_build_tune)
endforeach()
pgo_build_tests(cli pgo_build_cli)
pgo_build_tests(parse_cache pgo_build_parse_cache)
pgo_build_tests(wrapper pgo_build_wrapper)
# A run in the process of a test looks for pgo-build-cc beside that.
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pgo-build-cc ${CMAKE_CURRENT_BINARY_DIR}/pgo-build-cc SYMBOLIC)
foreach(name cli cmake parse_cache)
  add_dependencies(${name}_tests pgo-build-cc)
endforeach()
add_dependencies(recipe_tests pgo-build)

# Stories about the real program, each in a scratch folder.
file(GLOB stories CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} e2e_*)
foreach(story IN LISTS stories)
  pgo_build_tests(${story})
  if(TARGET ${story}_tests)
    add_dependencies(${story}_tests pgo-build)
  endif()
endforeach()
if(TARGET e2e_delivery_tests)
  add_dependencies(e2e_delivery_tests man_page)
  target_compile_definitions(e2e_delivery_tests PRIVATE PGO_BUILD_BINARY_DIR="${PROJECT_BINARY_DIR}")
endif()
