# Gives every target of a project a stage's flags. Pass it as CMAKE_PROJECT_INCLUDE.
#
# Once the whole project has been read, each target gets pgo-build-cc as its launcher, which adds the
# flags. So they survive set(CMAKE_C_FLAGS ...), win over the project's own, and stay out of
# configure probes. The first nine variables hold words, quoted as for a shell.
#
#   PGO_BUILD_COMPILE_OPTIONS           for C and C++ compiles
#   PGO_BUILD_LINK_OPTIONS              for links
#   PGO_BUILD_LINK_OPTIONS_OF_<target>  for one link, after the others
#   PGO_BUILD_LTO_LINK_OPTIONS          for the links that do LTO
#   PGO_BUILD_UNINSTRUMENTED            targets that neither write nor read a profile
#   PGO_BUILD_PROFILE_OPTIONS           those of the words above that these targets go without
#   PGO_BUILD_WITHOUT_<target>          further words that one target goes without
#   PGO_BUILD_LINK_LAST_<target>        words that go after one target's libraries
#   PGO_BUILD_LTO                       thin, full or off: the options above replace the project's own LTO
#   PGO_BUILD_LINK_JOBS                 how many links ninja may run at once
#   PGO_BUILD_LAUNCHER                  pgo-build-cc, and its options for a compile
#   PGO_BUILD_STRIP                     replaces CMAKE_STRIP
#   PGO_BUILD_EMULATOR                  replaces a toolchain file's CMAKE_CROSSCOMPILING_EMULATOR
#   PGO_BUILD_FETCH_DIR                 see stage-fetch.cmake
#   PGO_BUILD_EXTERNAL                  see stage-external.cmake
#   PGO_BUILD_PROJECT_INCLUDE           the user's own CMAKE_PROJECT_INCLUDE

foreach(pgo_build_file IN LISTS PGO_BUILD_PROJECT_INCLUDE)
  include("${pgo_build_file}")
endforeach()
if(PGO_BUILD_STRIP)
  set(CMAKE_STRIP "${PGO_BUILD_STRIP}")
endif()
if(PGO_BUILD_EMULATOR)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${PGO_BUILD_EMULATOR}")
endif()

if(COMMAND pgo_build_finish) # Each project() call includes this file, perhaps twice.
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

include("${CMAKE_CURRENT_LIST_DIR}/stage-links.cmake")

# Adds a line to the list that pgo-build reads: the project's name, its folders for stamps and for
# the build, and the local files and folders that it is made from.
function(pgo_build_list_external_project name)
  foreach(key STAMP_DIR BINARY_DIR SOURCE_DIR URL GIT_REPOSITORY DOWNLOAD_COMMAND PATCH_COMMAND
              CONFIGURE_COMMAND BUILD_COMMAND)
    get_property(${key} TARGET ${name} PROPERTY _EP_${key})
  endforeach()
  string(REGEX REPLACE "^file://" "" folders "${URL}")
  # A folder that it downloads into, or builds in, changes by itself.
  if(NOT URL AND NOT GIT_REPOSITORY AND NOT DOWNLOAD_COMMAND AND NOT BINARY_DIR STREQUAL SOURCE_DIR)
    set(folders "${SOURCE_DIR}")
  endif()
  set(line "${name}\t${STAMP_DIR}\t${BINARY_DIR}")
  foreach(path IN LISTS folders DOWNLOAD_COMMAND PATCH_COMMAND CONFIGURE_COMMAND BUILD_COMMAND)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${path}" NORMALIZE is_built)
    cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${path}" NORMALIZE is_source)
    if(IS_ABSOLUTE "${path}" AND EXISTS "${path}" AND NOT is_built
       AND (is_source OR path IN_LIST folders OR NOT IS_DIRECTORY "${path}"))
      string(APPEND line "\t${path}")
    endif()
  endforeach()
  file(APPEND "${CMAKE_BINARY_DIR}/.pgo-build-external-projects" "${line}\n")
endfunction()

function(pgo_build_collect_targets directory)
  # ccache cannot wrap a launcher, so a launcher for the whole rule moves behind ours.
  get_property(rule DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_COMPILE)
  if(rule AND NOT rule MATCHES "<") # One with placeholders has to stay.
    set_property(DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_COMPILE "")
    set(rule_launcher "${rule}")
  endif()
  get_property(names DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(name IN LISTS names)
    get_property(type TARGET ${name} PROPERTY TYPE)
    if(NOT type MATCHES "UTILITY|INTERFACE_LIBRARY")
      list(APPEND targets ${name})
      set_property(TARGET ${name} PROPERTY PGO_BUILD_RULE_LAUNCHER "${rule_launcher}")
    endif()
    get_property(is_external TARGET ${name} PROPERTY _EP_IS_EXTERNAL_PROJECT)
    if(is_external)
      pgo_build_list_external_project(${name})
    endif()
    if(type STREQUAL "SHARED_LIBRARY")
      set(has_shared_libraries TRUE)
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    pgo_build_collect_targets("${child}")
  endforeach()
  set(targets "${targets}" PARENT_SCOPE)
  set(has_shared_libraries "${has_shared_libraries}" PARENT_SCOPE)
endfunction()

# Adds a line to `settings`, which include/pgo_build/journal/settings.hpp describes.
function(pgo_build_add_setting name value)
  if(NOT value MATCHES "^ *$")
    set_property(GLOBAL APPEND_STRING PROPERTY pgo_build_settings "${name}=${value}\n")
  endif()
endfunction()

# Puts pgo-build-cc, with the other arguments, in front of the launcher in a target's property. It is
# named from the folder where the command runs, since CMake garbles some characters of a path.
function(pgo_build_wrap target property own)
  get_property(folder TARGET ${target} PROPERTY BINARY_DIR)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(folder "${CMAKE_BINARY_DIR}")
  endif()
  file(RELATIVE_PATH wrapper "${folder}" "${CMAKE_BINARY_DIR}/.pgo-build-wrapper/pgo-build-cc")
  list(TRANSFORM own PREPEND "--via=")
  set_property(TARGET ${target} PROPERTY ${property} "${wrapper}" --for=${target} ${ARGN} ${own})
endfunction()

# Sets `fortran_options` for a gfortran of the C compiler's release, which shares GCC's profiles and
# LTO, but not the user's flags for C.
function(pgo_build_find_fortran_options target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_Fortran_COMPILER_ID)
  get_directory_property(version DIRECTORY "${directory}" DEFINITION CMAKE_Fortran_COMPILER_VERSION)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  set(words "")
  if(id STREQUAL "GNU" AND compiler MATCHES "^GNU ${major}\\.")
    set(starts "-fprofile-|-Wno-missing-profile|-Wno-error=coverage|-f(no-|fat-)?lto|-fno-reorder-")
    string(REGEX MATCHALL " (${starts})([^ \\]|\\\\.)*" words " ${PGO_BUILD_COMPILE_OPTIONS}")
  endif()
  string(JOIN "" words ${words})
  set(fortran_options "${words}" PARENT_SCOPE)
endfunction()

function(pgo_build_set_up_compile target)
  set(without "${PGO_BUILD_WITHOUT_${target}}")
  if(target IN_LIST uninstrumented)
    string(APPEND without " ${PGO_BUILD_PROFILE_OPTIONS}")
  endif()
  pgo_build_add_setting(compile_without:${target} "${without}")
  # The build tool does not see the flags. It sees this word, which pgo-build-cc takes out again.
  string(MD5 stamp "${PGO_BUILD_COMPILE_OPTIONS}|${without}")
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
               "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-DPGO_BUILD_FLAGS=${stamp}>")
  foreach(language C CXX)
    get_property(own TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    if(NOT own)
      get_property(rule TARGET ${target} PROPERTY PGO_BUILD_RULE_LAUNCHER)
      separate_arguments(own UNIX_COMMAND "${rule}")
    endif()
    if(wrapper_options MATCHES "--plain;--via=") # --launcher replaces the project's choice.
      set(own "")
    endif()
    pgo_build_wrap(${target} ${language}_COMPILER_LAUNCHER "${own}" ${wrapper_options})
  endforeach()
  if(Fortran IN_LIST languages)
    pgo_build_find_fortran_options(${target})
    pgo_build_add_setting(fortran "${fortran_options}")
    get_property(own TARGET ${target} PROPERTY Fortran_COMPILER_LAUNCHER)
    if(fortran_options)
      pgo_build_wrap(${target} Fortran_COMPILER_LAUNCHER "${own}" --plain --fortran)
    endif()
  endif()
endfunction()

# From CMake 3.28 on, each C++20 source is scanned for modules, by a tool that clang may lack.
function(pgo_build_check_scanning target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_directory_property(scanner DIRECTORY "${directory}" DEFINITION CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS)
  if(CMAKE_VERSION VERSION_LESS 3.28 OR NOT scanner MATCHES "-NOTFOUND$")
    return()
  endif()
  get_property(modules TARGET ${target} PROPERTY CXX_MODULE_SETS)
  if(modules)
    message(FATAL_ERROR "${target} has C++ modules, and this clang has no clang-scan-deps. "
                        "Install it (on Debian, it is in clang-tools-N).")
  endif()
  set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES OFF)
endfunction()

# Stages would overwrite each other's programs in a folder outside their trees, such as SOURCE/bin.
function(pgo_build_keep_outputs_inside target config)
  get_property(base TARGET ${target} PROPERTY BINARY_DIR)
  set(kinds RUNTIME LIBRARY ARCHIVE)
  set(old_variables EXECUTABLE_OUTPUT_PATH LIBRARY_OUTPUT_PATH LIBRARY_OUTPUT_PATH)
  foreach(kind old_variable IN ZIP_LISTS kinds old_variables)
    get_directory_property(fallback DIRECTORY "${base}" DEFINITION ${old_variable})
    foreach(property ${kind}_OUTPUT_DIRECTORY ${kind}_OUTPUT_DIRECTORY_${config})
      get_property(folder TARGET ${target} PROPERTY ${property})
      if(NOT folder)
        set(folder "${fallback}")
      endif()
      set(fallback "")
      cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${base}" NORMALIZE)
      cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${folder}" NORMALIZE inside)
      if(NOT inside)
        cmake_path(GET folder FILENAME name)
        set_property(TARGET ${target} PROPERTY ${property} "${CMAKE_BINARY_DIR}/outputs/${name}")
      endif()
    endforeach()
  endforeach()
endfunction()

# The flags fit only the compiler that they were made for, and a project can name another too late
# for pgo-build to see it.
function(pgo_build_check_compiler language)
  set(given "$CACHE{CMAKE_${language}_COMPILER}")
  set(taken "${CMAKE_${language}_COMPILER}")
  if(NOT given OR taken STREQUAL given OR NOT language IN_LIST languages)
    return()
  endif()
  execute_process(COMMAND "${given}" -dumpversion OUTPUT_VARIABLE expected ERROR_QUIET)
  execute_process(COMMAND ${taken} -dumpversion OUTPUT_VARIABLE found ERROR_QUIET)
  if(found AND NOT found STREQUAL expected)
    message(FATAL_ERROR "The project sets CMAKE_${language}_COMPILER to ${taken}, but this run is "
                        "for ${given}. Give --compiler the C compiler of the project's choice.")
  endif()
endfunction()

function(pgo_build_finish)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  pgo_build_check_compiler(C)
  pgo_build_check_compiler(CXX)
  set(targets "")
  set(has_shared_libraries FALSE)
  get_property(rule_launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(rule_launcher MATCHES "<")
    set(rule_launcher "")
  else()
    set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "")
  endif()
  file(WRITE "${CMAKE_BINARY_DIR}/.pgo-build-external-projects" "")
  pgo_build_collect_targets("${CMAKE_SOURCE_DIR}")
  string(REPLACE " " ";" uninstrumented "${PGO_BUILD_UNINSTRUMENTED}")
  set(wrapper_options "${PGO_BUILD_LAUNCHER}")
  list(POP_FRONT wrapper_options)
  pgo_build_add_setting(compile "${PGO_BUILD_COMPILE_OPTIONS}")
  pgo_build_prepare_links()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  foreach(target IN LISTS targets)
    pgo_build_find_compiler(${target})
    pgo_build_keep_outputs_inside(${target} "${config}")
    pgo_build_check_scanning(${target})
    if(PGO_BUILD_LTO)
      set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                                                 INTERPROCEDURAL_OPTIMIZATION_${config} OFF)
    endif()
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      pgo_build_set_up_link(${target})
    endif()
    pgo_build_set_up_compile(${target})
  endforeach()
  get_property(settings GLOBAL PROPERTY pgo_build_settings)
  set(folder "${CMAKE_BINARY_DIR}/.pgo-build-wrapper")
  file(WRITE "${folder}/settings" "pgo-build settings 1\n${settings}end\n")
  list(GET PGO_BUILD_LAUNCHER 0 wrapper)
  file(CREATE_LINK "${wrapper}" "${folder}/pgo-build-cc" SYMBOLIC)
endfunction()

# Sets `driver` to a target's C or C++ compiler, and `compiler` to its like of "GNU 12.2.0".
function(pgo_build_find_compiler target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  foreach(language C CXX)
    get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_ID)
    get_directory_property(version DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_VERSION)
    get_directory_property(path DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER)
    if(id)
      break()
    endif()
  endforeach()
  set(driver "${path}" PARENT_SCOPE)
  set(compiler "${id} ${version}" PARENT_SCOPE)
endfunction()

# Sets `result` to the items of a list as CMake code, each of them one argument, even an empty one.
function(pgo_build_as_arguments list result)
  set(code "")
  foreach(item IN LISTS ${list})
    string(APPEND code " [=====[${item}]=====]")
  endforeach()
  set(${result} "${code}" PARENT_SCOPE)
endfunction()

# Deferred twice, so that it comes after the calls that the project itself defers.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cmake_language DEFER CALL pgo_build_finish)

cmake_policy(POP)

if(PGO_BUILD_FETCH_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/stage-fetch.cmake")
endif()
if(PGO_BUILD_EXTERNAL)
  include("${CMAKE_CURRENT_LIST_DIR}/stage-external.cmake")
endif()
