.PHONY: bench

# Needs two quiet cores. ONLY=regexp picks benchmarks by name.
bench: build
	$(call need,taskset,install util-linux)
	@$(GO) build -trimpath -o .build/bench ./bench
	@$(PRODUCT_ENV) exec .build/bench -only '$(value ONLY)'
