#!/usr/bin/env bash
# Runs each fuzz target whose "folder/FuzzName" matches $ONLY for $FUZZTIME, $JOBS at once with
# one worker each. A failing input is left under the package's testdata/fuzz, where it is a seed.
set -euo pipefail

go=${GO:-go}
time=${FUZZTIME:-5m}
jobs=${JOBS:-$(nproc)}
corpus=${AIRGAUGE_CACHE:?run this through make}/fuzz
work=$PWD/.build/fuzz

mapfile -t targets < <(
	grep -rEo --include='*_test.go' '^func Fuzz\w+' . |
		sed -E 's|^\./(.*)/[^/]*:func |\1/|' | grep -E -- "${ONLY:-.}" | sort
)
if ((${#targets[@]} == 0)); then
	echo "make: no fuzz target matches ONLY=${ONLY:-}; names look like bundle/FuzzRead" >&2
	exit 2
fi

fuzz() {
	local folder=${1%/*} name=${1##*/} log=$work/${1//\//-}.log outcome=ok count
	# The default minute of shrinking each new input would use up most of the time.
	(cd "$folder" && exec "$work/${folder##*/}.test" -test.run='^$' -test.fuzz="^$name\$" -test.parallel=1 \
		-test.fuzztime="$time" -test.fuzzminimizetime=100x -test.fuzzcachedir="$corpus/$folder") \
		>"$log" 2>&1 || outcome=FAIL
	count=$(sed -nE 's/.*execs: ([0-9]+).*/\1/p' "$log" | tail -n 1)
	printf '%-4s %-52s %10s executions\n' "$outcome" "$1" "${count:-no}" | tee -a "$work/outcomes"
	[[ $outcome == ok ]] || tail -n 30 "$log"
}

rm -rf "$work"
mapfile -t folders < <(printf './%s\n' "${targets[@]%/*}" | sort -u)
# Only our own code is instrumented, so that its branches steer the search.
"$go" test -c -vet=off -trimpath -ldflags=-w -gcflags='airgauge/...=-d=libfuzzer' -o "$work/" "${folders[@]}"

for target in "${targets[@]}"; do
	while (($(jobs -rp | wc -l) >= jobs)); do wait -n; done
	fuzz "$target" &
done
wait

passed=$(grep -c '^ok' "$work/outcomes" || true)
echo "$passed of ${#targets[@]} targets ran for $time with no finding; the logs are in .build/fuzz"
((passed == ${#targets[@]}))
