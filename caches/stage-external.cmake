# The part of stage-flags.cmake that serves --external-projects.
#
# It fills pgo-build-compilers/ in the build tree with scripts named cc, g++, ar and so on. The build
# has that folder first on PATH, and in CC and CXX. PGO_BUILD_EXTERNAL is the line of shell code that
# follows `tool=NAME` in each: see stage-tool.sh.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(pgo_build_write_tools tool)
  foreach(name IN LISTS ARGN)
    set(script "${CMAKE_BINARY_DIR}/pgo-build-compilers/${name}")
    file(WRITE "${script}" "#!/bin/sh\ntool=${tool}\n${PGO_BUILD_EXTERNAL}\n")
    file(CHMOD "${script}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
endfunction()
pgo_build_write_tools(cc cc gcc clang)
pgo_build_write_tools(cxx c++ g++ clang++)
pgo_build_write_tools(ar ar llvm-ar)
pgo_build_write_tools(ranlib ranlib llvm-ranlib)

# Sets `code` to the list `details` as arguments, with those scripts wherever the project hands its
# own compilers on, as in CC=${CMAKE_C_COMPILER}.
function(pgo_build_external_arguments)
  set(tools "${CMAKE_BINARY_DIR}/pgo-build-compilers")
  pgo_build_as_arguments(details code)
  set(languages C CXX)
  set(scripts cc c++)
  foreach(language script IN ZIP_LISTS languages scripts)
    foreach(end "]" " " "\"" "'")
      if(CMAKE_${language}_COMPILER)
        string(REPLACE "${CMAKE_${language}_COMPILER}${end}" "${tools}/${script}${end}" code "${code}")
      endif()
    endforeach()
  endforeach()
  set(code "${code}" PARENT_SCOPE)
endfunction()

function(pgo_build_check_external name)
  ExternalProject_Get_Property(${name} BINARY_DIR)
  get_property(command TARGET ${name} PROPERTY _EP_BUILD_COMMAND)
  get_property(has_command TARGET ${name} PROPERTY _EP_BUILD_COMMAND SET)
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${BINARY_DIR}" NORMALIZE inside)
  if(NOT inside AND (command OR NOT has_command))
    message(FATAL_ERROR "The external project ${name} builds in ${BINARY_DIR}, where the stages "
                        "would take each other's objects. Let it build below CMAKE_BINARY_DIR: "
                        "URL in place of SOURCE_DIR copies a folder there. Or leave out "
                        "--external-projects.")
  endif()
endfunction()

cmake_policy(POP)

# The wrapper keeps the project's policies, which the real command asks its caller for.
include(ExternalProject)
function(ExternalProject_Add)
  cmake_parse_arguments(PARSE_ARGV 0 pgo_build "" "" "")
  set(details "${pgo_build_UNPARSED_ARGUMENTS}")
  pgo_build_external_arguments()
  cmake_language(EVAL CODE "_ExternalProject_Add(${code})")
  pgo_build_check_external("${ARGV0}")
endfunction()
