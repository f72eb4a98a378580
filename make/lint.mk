.PHONY: lint

# Every static check, on Go, Python and shell. It installs its own tools.
lint: lib
	@GO='$(GO)' make/lint.sh
