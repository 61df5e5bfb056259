#!/bin/bash
# The shards of a sweep, spread by GNU parallel as docs/search.md shows, run just the seeds of the whole sweep.
set -euo pipefail
tabletop=$1
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
export PARALLEL_HOME=$work

sweep=(sweep --seeds 3..7 --set duration=1s --set cluster.pdus=1 --jobs 1 --list)
"$tabletop" "${sweep[@]}" | grep '^seed ' > whole
parallel --quote "$tabletop" "${sweep[@]}" --shard {}/3 ::: 1 2 3 | grep '^seed ' | sort > shards
[[ $(wc -l < whole) == 5 ]]
diff whole shards
