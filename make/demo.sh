#!/bin/sh
# The whole job on one host, in a folder that is removed at the end. Started by `make demo`.
set -eu
PATH=$AIRGAUGE_BIN:$PATH
sim=
work=$(mktemp -d)

clean_up() {
	trap '' HUP INT TERM
	if [ -n "$sim" ]; then
		kill "$sim" 2>/dev/null || true
		wait "$sim" || true
	fi
	rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM

show() { printf '\n$ %s\n' "$*"; }
step() {
	show "$@"
	"$@"
}

cd "$work"
mkdir llama3
cp "$AIRGAUGE_LLAMA3" llama3/tokenizer.json

echo "# On the connected host: make a key and a signed bundle."
step bundle keygen demo --no-password
step bundle create -o llama.tar.zst --key demo.key --tokenizer ./llama3

printf '\n# On the isolated host: profile a server. A simulator stands in for it here.\n'
set -- run sim --listen 127.0.0.1:0 --ttft 100ms --itl 10ms --tokenizer ./llama3
show "$@" '&'
mkfifo sim.out
"$@" >sim.out &
sim=$!
exec 3<sim.out
if ! read -r line <&3; then
	echo "demo: the simulator did not start" >&2
	exit 1
fi
echo "$line"

step run --bundle llama.tar.zst --trust demo.pub -u "${line##* }" \
	--endpoint-type chat --streaming --isl 200 --osl 50 --concurrency 8 --request-count 48

printf '\n# The demo now removes its key, bundle and results. The programs stay in bin/.\n'
