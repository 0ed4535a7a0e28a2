#!/bin/sh
# Stands in for strip in a build for BOLT, which needs the symbols. It only marks a program or
# a shared library, and pgo-build strips the marked files after BOLT. Other uses go to the real strip.
real_strip=@STRIP@
for word; do
  case $word in
    -o* | -g | -S | -d | --strip-debug | --strip-dwo | --only-keep-debug | -V | --version | *.a | *.o)
      exec "$real_strip" "$@" ;;
  esac
done
for word; do
  if [ -f "$word" ]; then
    printf %s @MARK@ >>"$word" || exit
  fi
done
