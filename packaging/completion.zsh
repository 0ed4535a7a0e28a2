#compdef pgo-build
# Zsh completion for pgo-build. It asks --help-all, so it always fits the installed program.

local program=$words[1] help line flag action
local -a path_taken commands specs match mbegin mend

# Go down into each command that is already typed.
while true; do
  help=$($program $path_taken --help-all 2>/dev/null)
  commands=()
  for line in ${(f)help}; do
    [[ $help == *$'\n'(Subcommands|SUBCOMMANDS):*$line* && $line =~ '^  ([a-z]+)  +(.*)' ]] &&
      commands+=("$match[1]:$match[2]")
  done
  (( CURRENT > 2 && ${commands[(I)${(b)words[2]}:*]} )) || break
  path_taken+=($words[2])
  shift words
  (( CURRENT-- ))
done

# The sentence of a long flag is on a line of its own.
help=${help//$'\n'   /  }
for line in ${(f)help}; do
  [[ $line =~ '^  (-[^ ]+)( ([^ ]+))? +(.*)' ]] || continue
  case $match[3] in
    '') action= ;;
    DIR) action=':folder:_directories' ;;
    [[:lower:]]*\|*) action=":choice:(${match[3]//|/ })" ;;
    *(FILE|PATH|OUT)*) action=':file:_files' ;;
    *) action=":$match[3]: " ;;
  esac
  for flag in ${(s:,:)match[1]}; do
    specs+=("*$flag${action:+=}[${match[4]//:/\\:}]$action")
  done
done

if (( $#commands )); then
  specs+=('1:command:{_describe command commands}')
else
  specs+=('*:file:_files')
fi
_arguments $specs
