.PHONY: interop

# Checks against real outside programs. ONLY=regexp picks tests by name.
interop: build
	@$(PRODUCT_ENV) $(GO) test -trimpath -tags interop -count=1 -v -timeout 2h -run '$(value ONLY)' ./interop
