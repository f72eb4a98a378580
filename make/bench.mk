.PHONY: bench

RUNS ?= 5
PEER_RUNS ?= $(RUNS)
SCALE ?= 1

# Needs two quiet cores. docs/development.md lists the variables.
bench: build
	$(call need,taskset,install util-linux)
	@$(GO) build -trimpath -o .build/bench ./bench
	@$(PRODUCT_ENV) exec .build/bench -only '$(value ONLY)' -runs '$(RUNS)' -peer-runs '$(PEER_RUNS)' \
		-peers '$(value PEERS)' -scale '$(SCALE)' $(if $(MARKDOWN),-markdown)
