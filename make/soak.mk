.PHONY: soak

# A long run with faults on. SOAK=2m shortens it.
soak: build
	@$(PRODUCT_ENV) $(GO) run -trimpath ./soak -for $(or $(SOAK),30m)
