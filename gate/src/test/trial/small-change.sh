#!/usr/bin/env bash
# Measures a budgeted gate with a threshold of 3%: 20 runs of a build against itself, and 10 against 5% more work.
# Prints one line per run. Any arguments are a command to put before each run, such as `taskset -c 0,1`.
# RUNS='3 4' repeats just those runs.
set -euo pipefail
cd "$(dirname "$0")"
tidemark=../../../../tidemark

"$tidemark" --version >&2
if [ ! target/slow-mix.jar -nt src/main/java/trial/Steady.java ]; then
  mvn -B -q -Dquick package >&2
  cp target/base.jar target/slow-mix.jar
  touch target/slow-mix
  jar --update --file target/slow-mix.jar -C target slow-mix
fi

# Saves JMH a probe of the JVM before each fork.
export JAVA_TOOL_OPTIONS=-Djmh.blackhole.autoDetect=false

for number in ${RUNS:-$(seq 30)}; do
  build=base code=0
  if ((number % 3 == 0)); then build=slow-mix; fi
  "$@" "$tidemark" gate --threshold 3% --budget 45s --run target/base.jar "target/$build.jar" Steady \
    >target/table 2>target/log || code=$?
  if [ "$code" = 2 ]; then
    cat target/log >&2
    exit 2
  fi
  spent=$(grep -o 'Spent [0-9ms]*' target/table)
  echo "run $number, base against $build, exit $code, ${spent,}: $(grep ' us/op ' target/table | tr -s ' ')"
done
