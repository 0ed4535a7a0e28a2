# The part of stage-flags.cmake that lets all stages share what FetchContent downloads.
#
# Each declaration's sources go into PGO_BUILD_FETCH_DIR/NAME-HASH, outside every build tree, so
# that they are downloaded and parsed once. Each stage still builds them in its own tree.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# If that is a branch, pgo-build looks for a new commit before each run.
function(pgo_build_note_git_tag name)
  cmake_parse_arguments(given "" "GIT_REPOSITORY;GIT_TAG;UPDATE_DISCONNECTED" "" ${details})
  string(TOUPPER "${name}" name)
  if(NOT given_GIT_REPOSITORY OR given_UPDATE_DISCONNECTED OR FETCHCONTENT_FULLY_DISCONNECTED
     OR FETCHCONTENT_UPDATES_DISCONNECTED OR FETCHCONTENT_UPDATES_DISCONNECTED_${name})
    file(REMOVE "${folder}.git-tag")
  elseif(DEFINED given_GIT_TAG)
    file(WRITE "${folder}.git-tag" "${given_GIT_TAG}")
  else()
    file(WRITE "${folder}.git-tag" master)
  endif()
endfunction()

# Sets `folder` to where a declaration's sources are shared; empty if they are not.
function(pgo_build_fetch_folder name)
  set(folder "" PARENT_SCOPE)
  string(TOUPPER "FETCHCONTENT_SOURCE_DIR_${name}" override)
  get_property(declared GLOBAL PROPERTY pgo_build_declared_${name})
  set_property(GLOBAL PROPERTY pgo_build_declared_${name} TRUE)
  if(declared) # The first declaration wins.
    return()
  endif()
  if("$CACHE{${override}}" STREQUAL "$CACHE{PGO_BUILD_FETCHED_${name}}")
    unset(${override} CACHE)
  endif()
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${FETCHCONTENT_BASE_DIR}" NORMALIZE base_is_inside)
  if(${override} OR NOT base_is_inside OR "SOURCE_DIR" IN_LIST details
     OR NOT details MATCHES "(^|;)(URL|[A-Z]+_REPOSITORY|DOWNLOAD_COMMAND);"
     OR (details MATCHES "(^|;)URL;(file://)?(/[^;]+)" AND IS_DIRECTORY "${CMAKE_MATCH_3}"))
    return()
  endif()

  # A local archive or a patch counts by its contents.
  set(key "${details}")
  foreach(item IN LISTS details)
    string(REGEX REPLACE "^file://" "" item "${item}")
    if(IS_ABSOLUTE "${item}" AND EXISTS "${item}" AND NOT IS_DIRECTORY "${item}"
       AND NOT item STREQUAL CMAKE_COMMAND)
      file(MD5 "${item}" hash)
      string(APPEND key "${hash}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${item}")
    endif()
  endforeach()
  string(MD5 key "${key}")
  string(SUBSTRING ${key} 0 12 key)
  set(folder "${PGO_BUILD_FETCH_DIR}/${name}-${key}")
  set(folder "${folder}" PARENT_SCOPE)

  get_property(locked GLOBAL PROPERTY pgo_build_fetched SET)
  if(NOT locked)
    file(LOCK "${PGO_BUILD_FETCH_DIR}" DIRECTORY GUARD PROCESS)
  endif()
  set_property(GLOBAL APPEND PROPERTY pgo_build_fetched ${name})
  set_property(GLOBAL PROPERTY pgo_build_fetched_${name} "${folder}")
  pgo_build_note_git_tag(${name})
  # Many a project spells out the usual place.
  set(usual "${FETCHCONTENT_BASE_DIR}/${name}-src")
  file(REMOVE_RECURSE "${usual}")
  file(MAKE_DIRECTORY "${FETCHCONTENT_BASE_DIR}")
  file(CREATE_LINK "${folder}" "${usual}" SYMBOLIC)
  if(EXISTS "${folder}.outdated") # pgo-build saw its branch move.
    file(REMOVE_RECURSE "${folder}.complete" "${folder}" "${folder}.outdated")
  endif()
  if(EXISTS "${folder}.complete" AND EXISTS "${folder}")
    set(${override} "${folder}" CACHE PATH "" FORCE)
    set(PGO_BUILD_FETCHED_${name} "${folder}" CACHE INTERNAL "")
  else() # This tree's stamps may speak of a download that is gone.
    file(REMOVE_RECURSE "${folder}.complete" "${FETCHCONTENT_BASE_DIR}/${name}-subbuild"
                        "${CMAKE_BINARY_DIR}/CMakeFiles/fc-stamp/${name}")
  endif()
endfunction()

# Sets `call` to the real FetchContent_Declare, for `name` and the list `details`.
function(pgo_build_shared_declaration name)
  string(TOLOWER "${name}" lower)
  pgo_build_fetch_folder(${lower})
  set(front "${name}")
  if(folder)
    list(APPEND front SOURCE_DIR "${folder}")
  endif()
  pgo_build_as_arguments(front front)
  pgo_build_as_arguments(details rest)
  set(call "_FetchContent_Declare(${front}${rest})" PARENT_SCOPE)
endfunction()

function(pgo_build_mark_fetched)
  get_property(names GLOBAL PROPERTY pgo_build_fetched)
  foreach(name IN LISTS names)
    get_property(folder GLOBAL PROPERTY pgo_build_fetched_${name})
    FetchContent_GetProperties(${name} POPULATED populated SOURCE_DIR source)
    if(populated AND source STREQUAL folder)
      file(TOUCH "${folder}.complete")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL pgo_build_mark_fetched)

# Each include(FetchContent) defines FetchContent_Declare anew, so it is wrapped again whenever
# CMake comes back from that module.
function(pgo_build_watch_includes variable access value file)
  get_property(loaded GLOBAL PROPERTY pgo_build_fetch_loaded)
  cmake_path(IS_PREFIX CMAKE_ROOT "${file}" is_of_cmake)
  if(NOT access STREQUAL "MODIFIED_ACCESS")
    return()
  elseif(file STREQUAL "${CMAKE_ROOT}/Modules/FetchContent.cmake")
    set_property(GLOBAL PROPERTY pgo_build_fetch_loaded TRUE)
  elseif(loaded AND NOT is_of_cmake)
    set_property(GLOBAL PROPERTY pgo_build_fetch_loaded FALSE)
    pgo_build_wrap_declare()
  endif()
endfunction()

cmake_policy(POP)

# The wrapper keeps the project's policies, which the real command asks its caller for.
function(pgo_build_wrap_declare)
  function(FetchContent_Declare name)
    cmake_parse_arguments(PARSE_ARGV 1 pgo_build "" "" "")
    set(details "${pgo_build_UNPARSED_ARGUMENTS}")
    pgo_build_shared_declaration("${name}")
    cmake_language(EVAL CODE "${call}")
  endfunction()
endfunction()

file(STRINGS "${CMAKE_ROOT}/Modules/FetchContent.cmake" pgo_build_guard REGEX "^include_guard")
if(pgo_build_guard) # Then a second include defines nothing, and the wrapper would wrap itself.
  include(FetchContent)
else()
  variable_watch(CMAKE_CURRENT_LIST_DIR pgo_build_watch_includes)
endif()
if(COMMAND FetchContent_Declare)
  pgo_build_wrap_declare()
endif()
