# The compiler of a build that a stage's build starts: it adds the stage's flags to each command.
# The scripts that stage-external.cmake writes read this file, once they have set:
#
#   role              cc, cxx, ar or ranlib: which tool is meant
#   cc cxx ar ranlib  the real tools, as shell words; so are the next three
#   launcher          what goes in front of a compile
#   compile link      the stage's flags
#   tree              the stage's build folder
#
# shellcheck shell=sh disable=SC2154

tools=$tree/pgo-build-compilers
PATH=${PATH#"$tools:"}
case $role in
  ar) eval "exec $ar \"\$@\"" ;;
  ranlib) eval "exec $ranlib \"\$@\"" ;;
  cc) driver=$cc ;;
  *) driver=$cxx ;;
esac

links=yes sources=0 objects=0 probe='' source='' output='' previous=''
for word; do
  shift
  case $previous:$word in
    -o:*) output=$word ;;
    *:-o?*) output=${word#-o} ;;
    -M[FTQ]:* | -include:*) ;;
    *:-E | *:-M | *:-MM | *:-r | *:-###) links='' probe=yes ;;
    *:-c | *:-S | *:-fsyntax-only) links='' ;;
    "$previous":-*) ;;
    *.c | *.cc | *.cpp | *.cxx | *.c++ | *.C)
      # A profile names a static function after its file, which must be the same in every stage.
      case $word in "$tree"/*) word=$(realpath --relative-to=. -- "$word") ;; esac
      source=$word sources=$((sources + 1))
      ;;
    *.o | *.obj | *.a | *.so | *.so.* | *:@*) objects=$((objects + 1)) ;;
  esac
  previous=$word
  set -- "$@" "$word"
done

# What a configure compiles gets no flags. What it links may need an instrumented library.
case "$PWD/ $source" in
  *conftest.* | */CompilerId* | */CMakeTmp/* | */CMakeScratch/*) probe=yes ;;
esac
[ -z "$probe" ] && [ $sources -gt 0 ] || compile=''
[ -n "$links" ] && [ $((sources + objects)) -gt 0 ] || link=''
if [ -n "$links" ] || [ -z "$compile" ] || [ $sources -gt 1 ]; then
  eval "exec $driver \"\$@\" $compile $link"
fi

case " $* " in
  *" -c "*)
    if [ -z "$output" ]; then
      output=${source##*/} output=${output%.*}.o
      set -- "$@" -o "$output"
    fi
    # In place of compile_commands.json: the folder, the source and the command, each ended by NUL.
    mkdir -p "$tools/compiles"
    name=$(printf %s "$PWD/$output" | md5sum)
    eval "printf '%s\\0' \"\$PWD\" \"\$source\" $driver \"\$@\" $compile" >"$tools/compiles/${name%% *}"
    ;;
esac
eval "exec $launcher $driver \"\$@\" $compile"
