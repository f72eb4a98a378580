.PHONY: demo

# The built programs, and a real tokenizer that needs no Hub.
PRODUCT_ENV = AIRGAUGE_BIN='$(CURDIR)/bin' \
	AIRGAUGE_LLAMA3="$$($(GO) list -m -f '{{.Dir}}' github.com/daulet/tokenizers)/test/data/Meta-Llama-3-8B-Instruct.json"

demo: build
	@$(PRODUCT_ENV) exec make/demo.sh
