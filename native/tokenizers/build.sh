#!/bin/sh
# Builds libtokenizers.a, once for each set of inputs, and links $1 to it.
# The result is kept under $AIRGAUGE_CACHE, so other checkouts reuse it.
set -eu
link=$1
here=$(dirname "$0")
module=github.com/daulet/tokenizers

"$GO" mod download "$module"
source=$("$GO" list -m -f '{{.Dir}}' "$module")/src/lib.rs
key=$(cat "$source" "$here/Cargo.toml" "$here/Cargo.lock" "$here/src/lib.rs" | cksum | cut -d' ' -f1)
dir=$AIRGAUGE_CACHE/tokenizers-$key
lib=$dir/target/release/libtokenizers.a

if [ ! -f "$lib" ]; then
	if ! command -v cargo >/dev/null; then
		echo "make: cargo is missing: install Rust from https://rustup.rs, or set TOKENIZERS_LIB to a folder that holds a prebuilt libtokenizers.a" >&2
		exit 1
	fi
	echo "Building the tokenizer library. This takes a few minutes, once." >&2
	mkdir -p "$dir/src"
	cp "$here/Cargo.toml" "$here/Cargo.lock" "$dir/"
	cp "$here/src/lib.rs" "$dir/src/"
	# If this call ever changes, lib.rs fails the build for its unused function.
	sed 's/Tokenizer::from_bytes(bytes_slice)/crate::load(bytes_slice)/' "$source" >"$dir/src/binding.rs"
	cargo build --release --locked --manifest-path "$dir/Cargo.toml" --target-dir "$dir/target"
fi
mkdir -p "$(dirname "$link")"
ln -sf "$lib" "$link"
