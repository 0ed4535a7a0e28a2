# shellcheck shell=sh disable=SC2154
# The body of the scripts named cc, g++, ar and so on, through which a build that takes no launcher
# reaches a stage's tools. Each script first sets these:
#
#   tree                     the stage's folder, whose pgo-build-compilers/ holds the scripts
#   tool                     cc, cxx, ar, ranlib or nm: the variable that holds the real one
#   cc cxx ar ranlib nm      the real tools, as shell words
#   options                  those of pgo-build-cc, as shell words

# gcc-ar and launchers look for tools on PATH, and would come back here.
folder=$tree/pgo-build-compilers:
case $PATH in *"$folder"*) PATH=${PATH%%"$folder"*}${PATH#*"$folder"} ;; esac
eval "real=\$$tool"
case $tool in
  cc | cxx) eval "exec \"\$tree/.pgo-build-wrapper/pgo-build-cc\" $options $real \"\$@\"" ;;
  *) eval "exec $real \"\$@\"" ;;
esac
