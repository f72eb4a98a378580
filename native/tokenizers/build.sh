#!/bin/sh
# Builds libtokenizers.a, once for each set of inputs, and links $1 to it.
# The result is kept under $AIRGAUGE_CACHE, so other checkouts reuse it.
# With RUST_TARGET set, as by `make dist`, it builds for that target, and the
# library holds no path and no date of this host.
set -eu
link=$1
here=$(dirname "$0")
target=${RUST_TARGET:-}

# shellcheck source=native/tokenizers/crate.sh
. "$here/crate.sh"

key=$(cat "$binding" "$here/Cargo.toml" "$here/Cargo.lock" "$here"/src/*.rs | cksum | cut -d' ' -f1)
dir=$AIRGAUGE_CACHE/tokenizers-$key
if [ -n "$target" ]; then
	dir=$dir-dist-$({ rustc --version && "$TARGET_CC" -dumpfullversion; } | cksum | cut -d' ' -f1)
fi
lib=$dir/target/$target/release/libtokenizers.a

# Exports the flags that keep this host out of the library.
anonymous() {
	rust="--remap-path-prefix=$dir=/build"
	c="-ffile-prefix-map=$dir=/build"
	for crates in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
		rust="$rust --remap-path-prefix=$crates=/crates"
		c="$c -ffile-prefix-map=$crates=/crates"
	done
	rust="$rust --remap-path-prefix=$(rustc --print sysroot)/lib/rustlib/src/rust=/rustc/$(rustc -vV | sed -n 's/^commit-hash: //p')"
	export RUSTFLAGS="$rust" CFLAGS="$c" SOURCE_DATE_EPOCH=0
}

if [ ! -f "$lib" ]; then
	if ! command -v cargo >/dev/null; then
		echo "make: cargo is missing: install Rust from https://rustup.rs, or set TOKENIZERS_LIB to a folder that holds a prebuilt libtokenizers.a" >&2
		exit 1
	fi
	echo "Building the tokenizer library${target:+ for $target}. This takes a few minutes, once." >&2
	lay_out_crate "$dir"
	if [ -n "$target" ]; then
		cargo metadata --locked --format-version 1 --filter-platform "$target" --manifest-path "$dir/Cargo.toml" >/dev/null
		anonymous
	fi
	cargo build --release --locked ${target:+--target "$target"} --manifest-path "$dir/Cargo.toml" --target-dir "$dir/target"
fi
mkdir -p "$(dirname "$link")"
ln -sf "$lib" "$link"
