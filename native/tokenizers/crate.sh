# shellcheck shell=sh
# Joins this folder's Rust source with the Go binding's. Sourced from the top of the checkout.

"$GO" mod download github.com/daulet/tokenizers
binding=$("$GO" list -m -f '{{.Dir}}' github.com/daulet/tokenizers)/src/lib.rs

# lay_out_crate DIR writes the whole crate.
lay_out_crate() {
	mkdir -p "$1/src"
	cp native/tokenizers/Cargo.toml native/tokenizers/Cargo.lock "$1/"
	cp native/tokenizers/src/*.rs "$1/src/"
	# If this call ever changes, lib.rs fails the build for its unused function.
	sed 's/Tokenizer::from_bytes(bytes_slice)/crate::load(bytes_slice)/' "$binding" >"$1/src/binding.rs"
}
