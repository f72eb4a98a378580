.PHONY: dist

ARCHES ?= amd64 arm64

dist:
	$(call need,$(GO),install Go 1.26 or later from https://go.dev/dl/)
	$(call need,cargo,install Rust from https://rustup.rs)
	$(call need,micromamba,install it from https://mamba.readthedocs.io)
	@GO='$(GO)' LDFLAGS='$(LDFLAGS)' packaging/dist.sh $(ARCHES)
