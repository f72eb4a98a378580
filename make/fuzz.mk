# Each target runs for FUZZTIME. ONLY is a regular expression, and JOBS how many run at once.
FUZZTIME ?= 5m

.PHONY: fuzz
fuzz: lib
	GO="$(GO)" FUZZTIME="$(FUZZTIME)" ONLY='$(value ONLY)' JOBS="$(JOBS)" bash make/fuzz.sh
