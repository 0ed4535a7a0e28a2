# Bash completion for pgo-build. It asks --help-all, so it always fits the installed program.
# shellcheck shell=bash

_pgo_build() {
  local current=$2 previous=$3 help word value words=()
  # Bash makes three words of --flag=value.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && current="" previous=${COMP_WORDS[COMP_CWORD - 1]}

  local commands='/^(Subcommands|SUBCOMMANDS):/,$ s/^  ([a-z]+) .*/\1/p'
  help=$("$1" --help-all 2>/dev/null)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    sed -nE "$commands" <<<"$help" | grep -qxF -- "$word" || break
    words+=("$word")
    help=$("$1" "${words[@]}" --help-all 2>/dev/null)
  done

  value=$(awk -v flag="$previous" \
    '/^  -[^ ]+ [^ ]/ && index("," $1 ",", "," flag ",") { print $2 }' <<<"$help")
  local choices=""
  case $value in
    DIR)
      compopt -o filenames 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -d -- "$current")
      return
      ;;
    [[:lower:]]*\|*) choices=${value//|/ } ;;
    ?*) ;;
    *)
      if [[ $current == -* ]]; then
        choices=$(awk '/^  -/ { gsub(",", " ", $1); print $1 }' <<<"$help")
      elif ((${#words[@]} == COMP_CWORD - 1)); then
        choices=$(sed -nE "$commands" <<<"$help")
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _pgo_build pgo-build
