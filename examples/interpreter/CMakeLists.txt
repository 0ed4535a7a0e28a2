cmake_minimum_required(VERSION 3.22)
project(pebble LANGUAGES CXX)

include(CTest)
include(GNUInstallDirs)

add_executable(pebble src/builtins.cpp src/evaluator.cpp src/lexer.cpp src/main.cpp src/parser.cpp
                      src/value.cpp)
set_target_properties(pebble PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
target_compile_options(pebble PRIVATE -Wall -Wextra -Wpedantic)
install(TARGETS pebble)

# Runs tests/NAME.pebble, whose output must match a regular expression.
function(script_test name output)
  add_test(NAME ${name} COMMAND pebble ${PROJECT_SOURCE_DIR}/tests/${name}.pebble)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()

if(BUILD_TESTING)
  script_test(language "^finished\n$")
  script_test(bad_syntax ":3: error: expected an expression, found '\\)'")
  script_test(bad_type ":2: error: expected an integer, found a string")
  script_test(endless_calls ":1: error: calls are nested too deeply")
endif()
