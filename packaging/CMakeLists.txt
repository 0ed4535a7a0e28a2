# What is installed beside the programs, and the .deb.

add_custom_command(
  OUTPUT pgo-build.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:pgo-build> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/man-page.cmake
  DEPENDS pgo-build man-page.cmake pgo-build.1.in
  VERBATIM)
add_custom_target(man_page ALL DEPENDS pgo-build.1)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pgo-build.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME pgo-build
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ../LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY ../docs/ TYPE DOC)
install(FILES ../CHANGELOG.md TYPE DOC)
# Debian's zsh looks in site-functions only below /usr/local.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/DEB/[^/]+)/usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()")
install(FILES completion.zsh RENAME _pgo-build DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${folder}")

# Sets `result` to a group of packages.txt, as a field of a Debian control file.
function(pgo_build_packages group result)
  file(STRINGS packages.txt lines REGEX "^${group}: ")
  list(TRANSFORM lines REPLACE "^${group}: " "")
  string(REGEX REPLACE "[ ;]" ", " field "${lines}")
  set(${result} "${field}" PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packages.txt)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pgo-build project" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "pgo-build builds a CMake project, or LLVM itself, with profile-guided\noptimization, LTO and BOLT, and measures the speedup.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
pgo_build_packages(run CPACK_DEBIAN_PACKAGE_DEPENDS)
pgo_build_packages(clang CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS linux-perf)
include(CPack)
