# compiler-rt with only its builtins and its profile runtime. For `cmake -C`.
foreach(part SANITIZERS XRAY LIBFUZZER MEMPROF ORC GWP_ASAN CTX_PROFILE)
  set(COMPILER_RT_BUILD_${part} OFF CACHE BOOL "")
endforeach()
