.PHONY: lint

# Every static check, on Go, Rust, C, Python and shell. It installs its own tools.
lint: lib
	@GO='$(GO)' make/lint.sh
