# shellcheck shell=bash
# What scripts/toolchain-job and scripts/project-job share.

refuse() {
  printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
  exit 2
}

# Sets the array `flags` to the arguments, then the words of $PGO_BUILD_FLAGS. Quotes group words as
# in a shell, but nothing is expanded, so a workflow's input cannot become a command.
# shellcheck disable=SC2034
read_flags() {
  flags=("$@")
  mapfile -d '' -O $# flags < <(xargs --no-run-if-empty printf '%s\0' <<<"${PGO_BUILD_FLAGS-}")
  wait $! || refuse "PGO_BUILD_FLAGS has an unmatched quote" "close it on the same line"
}
