# Gives every target of a project a stage's flags. Pass it as CMAKE_PROJECT_INCLUDE.
#
# The flags become the last options of each target once the whole project has been read, so they
# survive set(CMAKE_C_FLAGS ...), win over the project's own, and stay out of configure probes.
#
#   PGO_BUILD_COMPILE_OPTIONS    for C and C++ compiles, as one SHELL: string
#   PGO_BUILD_LINK_OPTIONS       for links
#   PGO_BUILD_LTO_LINK_OPTIONS   for the links that do LTO
#   PGO_BUILD_LTO                thin, full or off: the options above replace the project's own LTO
#   PGO_BUILD_LINK_JOBS          how many links ninja may run at once
#   PGO_BUILD_LAUNCHER           goes in front of each target's own compiler launcher
#   PGO_BUILD_PROJECT_INCLUDE    the user's own CMAKE_PROJECT_INCLUDE

foreach(pgo_build_file IN LISTS PGO_BUILD_PROJECT_INCLUDE)
  include("${pgo_build_file}")
endforeach()

if(COMMAND pgo_build_finish) # Each project() call includes this file, perhaps twice.
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(pgo_build_collect_targets directory)
  # ccache cannot wrap a launcher, so a launcher for the whole rule moves behind ours.
  get_property(rule DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_COMPILE)
  if(rule AND PGO_BUILD_LAUNCHER)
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

function(pgo_build_chain_launcher target)
  foreach(language C CXX)
    get_property(own TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    if(NOT own)
      get_property(rule TARGET ${target} PROPERTY PGO_BUILD_RULE_LAUNCHER)
      separate_arguments(own UNIX_COMMAND "${rule}")
    endif()
    if(PGO_BUILD_LAUNCHER MATCHES "/pgo-build-cc$")
      list(TRANSFORM own PREPEND "--via=")
    else() # --launcher replaces the project's choice.
      set(own "")
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER ${PGO_BUILD_LAUNCHER} ${own})
  endforeach()
endfunction()

function(pgo_build_links_with_lto target result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  set(flags "${PGO_BUILD_LINK_OPTIONS}")
  foreach(name CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS)
    get_directory_property(plain DIRECTORY "${directory}" DEFINITION ${name})
    get_directory_property(by_config DIRECTORY "${directory}" DEFINITION ${name}_${config})
    string(APPEND flags " ${plain} ${by_config}")
  endforeach()
  get_property(options TARGET ${target} PROPERTY LINK_OPTIONS)
  get_property(ipo TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION)
  get_property(config_ipo TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_${config})
  if(NOT PGO_BUILD_LTO STREQUAL "off" AND (ipo OR config_ipo OR "${flags} ${options}" MATCHES "-flto"))
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Keeps CMake from reading the variable's text as a list or as the end of a generator expression.
function(pgo_build_escape variable)
  string(REPLACE ">" "$<ANGLE-R>" text "${${variable}}")
  string(REPLACE ";" "\\$<SEMICOLON>" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(pgo_build_add_link_options target options)
  # CMake escapes a dollar sign in a link option twice. A response file takes the same words as they
  # are, and is named from the folder where the link runs, since its path may hold one too.
  if(options MATCHES "[$]")
    get_property(folder TARGET ${target} PROPERTY BINARY_DIR)
    if(CMAKE_GENERATOR MATCHES "Ninja")
      set(folder "${CMAKE_BINARY_DIR}")
    endif()
    string(MD5 hash "${options}")
    file(WRITE "${folder}/link-options-${hash}" "${options}")
    set(options "@link-options-${hash}")
  endif()
  pgo_build_escape(options)
  if(options)
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "SHELL:${options}")
  endif()
endfunction()

function(pgo_build_set_up_link target)
  pgo_build_add_link_options(${target} "${PGO_BUILD_LINK_OPTIONS}")
  pgo_build_links_with_lto(${target} lto)
  if(lto)
    pgo_build_add_link_options(${target} "${PGO_BUILD_LTO_LINK_OPTIONS}")
  endif()
  get_property(pool TARGET ${target} PROPERTY JOB_POOL_LINK)
  if(PGO_BUILD_LINK_JOBS AND NOT pool)
    set_property(TARGET ${target} PROPERTY JOB_POOL_LINK pgo_build_link)
  endif()
  # Shipping rewrites the search path in place so that final/ can move. This entry, a long way to
  # say $ORIGIN, reserves the room, and the install path keeps `cmake --install` from dropping it.
  if(has_shared_libraries)
    string(REPEAT "/." 40 room)
    set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "$ORIGIN${room}")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/.")
  endif()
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

function(pgo_build_finish)
  get_property(rule_launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(PGO_BUILD_LAUNCHER)
    set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "")
  endif()
  if(PGO_BUILD_LINK_JOBS)
    set_property(GLOBAL APPEND PROPERTY JOB_POOLS pgo_build_link=${PGO_BUILD_LINK_JOBS})
  endif()
  pgo_build_escape(PGO_BUILD_COMPILE_OPTIONS)
  set(targets "")
  set(has_shared_libraries FALSE)
  pgo_build_collect_targets("${CMAKE_SOURCE_DIR}")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  foreach(target IN LISTS targets)
    pgo_build_keep_outputs_inside(${target} "${config}")
    if(PGO_BUILD_LTO)
      set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                                                 INTERPROCEDURAL_OPTIMIZATION_${config} OFF)
    endif()
    if(PGO_BUILD_COMPILE_OPTIONS)
      set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
                   "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:${PGO_BUILD_COMPILE_OPTIONS}>")
    endif()
    if(PGO_BUILD_LAUNCHER)
      pgo_build_chain_launcher(${target})
    endif()
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      pgo_build_set_up_link(${target})
    endif()
  endforeach()
endfunction()

# Deferred twice, so that it comes after the calls that the project itself defers.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cmake_language DEFER CALL pgo_build_finish)

cmake_policy(POP)
