#!/bin/sh
# Checks that pgo-build's 95% intervals are honest on this machine: it times a program against an
# identical copy, many times over, and counts the intervals that contain 1.0.
#
#   benchmarks/self_comparison.sh PGO_BUILD [TRIALS [SECONDS_A_TRIAL]]
#
# Exits 1 if fewer than 90% do.
set -eu

program=${1:?usage: self_comparison.sh PGO_BUILD [TRIALS [SECONDS_A_TRIAL]]}
trials=${2:-100}
seconds=${3:-0.5}
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

cat > "$project/CMakeLists.txt" << 'END'
cmake_minimum_required(VERSION 3.20)
project(self_comparison C)
add_executable(spin spin.c)
END
cat > "$project/spin.c" << 'END'
int main(void) {
  volatile unsigned state = 1;
  for (int round = 0; round < 10000000; ++round)
    state = state * 69069 + 1;
  return 0;
}
END
cat > "$project/pgo-build.json" << 'END'
{
  "targets": ["spin"],
  "pgo": "none",
  "train": [{"run": ["${target:spin}"]}],
  "benchmark": [{"name": "spin", "run": ["${target:spin}"]}]
}
END

holding=0
for trial in $(seq "$trials"); do
  "$program" -q --source-dir "$project" --benchmark-time "$seconds" --rerun benchmark.spin \
    --until measure.compare > "$project/log" 2>&1 || { cat "$project/log" >&2; exit 2; }
  cmp "$project/out/baseline/spin" "$project/out/optimized/spin"
  result=$(python3 -c '
import json, sys
speedup = json.load(sys.stdin)["variants"][-1]["speedup"]
verdict = "holds" if speedup["low"] <= 1 <= speedup["high"] else "misses"
print("{low:.3f} to {high:.3f}".format(**speedup), verdict)' < "$project/out/report.json")
  echo "trial $trial: $result"
  case $result in *holds) holding=$((holding + 1)) ;; esac
done

echo "$holding of $trials intervals contain 1.0"
[ $((100 * holding)) -ge $((90 * trials)) ]
