#!/usr/bin/env bash
# Measures the error rates of paired runs: 20 of a build against itself, and 10 against a planted 20% slowdown.
# Prints one line per benchmark and run. Any arguments are a command to put before each run, such as `taskset -c 0,1`.
# RUNS='3 4' repeats just those runs.
set -euo pipefail
cd "$(dirname "$0")"
prefix=("$@")
# Saves JMH a probe of the JVM before each fork.
export JAVA_TOOL_OPTIONS=-Djmh.blackhole.autoDetect=false

"${prefix[@]}" mvn -B -q -Dquick package >&2
for benchmark in hash search; do
  cp target/base.jar "target/slow-$benchmark.jar"
  touch "target/slow-$benchmark"
  jar --update --file "target/slow-$benchmark.jar" -C target "slow-$benchmark"
done

# trial NUMBER NEW_BUILD PATTERN
trial() {
  local code=0
  "${prefix[@]}" ../../../../tidemark gate --run target/base.jar "target/$2.jar" "$3" >target/table 2>target/log || code=$?
  if [ "$code" = 2 ]; then
    cat target/log >&2
    exit 2
  fi
  grep ' Trial\.' target/table | tr -s ' ' | sed "s/^/run $1, base against $2, exit $code: /"
}

# Every third run has the slowdown. To keep the trial short, only the first eight run both benchmarks.
benchmarks=(hash search)
for number in ${RUNS:-$(seq 30)}; do
  benchmark=${benchmarks[number % 2]} build=base pattern=Trial
  if ((number % 3 == 0)); then build=slow-$benchmark; fi
  if ((number > 8)); then pattern=$benchmark; fi
  trial "$number" "$build" "$pattern"
done
