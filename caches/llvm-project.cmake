# What LLVM has no variables for. For CMAKE_PROJECT_LLVM_INCLUDE.

# CMake knows ZLIB_USE_STATIC_LIBS only from 3.24 on.
if(ZLIB_USE_STATIC_LIBS)
  find_library(ZLIB_LIBRARY libz.a)
  if(NOT ZLIB_LIBRARY)
    set(LLVM_ENABLE_ZLIB OFF CACHE STRING "")
  endif()
endif()

# Links the programs that PGO_BUILD_QUICK_LINKS lists without LTO's optimizer, as LLVM itself does
# for those outside the distribution. They keep what the compiler did to each file.
function(pgo_build_quick_links)
  foreach(name IN LISTS PGO_BUILD_QUICK_LINKS)
    if(TARGET ${name})
      get_target_property(type ${name} TYPE)
      if(type STREQUAL "EXECUTABLE") # In a multicall build, most are not.
        set_property(TARGET ${name} APPEND PROPERTY LINK_OPTIONS LINKER:--lto-O0)
      endif()
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL pgo_build_quick_links)
