# Each group of targets lives in its own file under make/.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

GO ?= go
# Slow things that outlive a checkout: the tokenizer library and outside programs.
AIRGAUGE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/airgauge
export AIRGAUGE_CACHE

export CGO_ENABLED := 1
# go-nvml's headers mark calls as deprecated that old drivers still need.
export CGO_CFLAGS := -O2 -g -Wno-deprecated-declarations

# $(call need,PROGRAM,HOW TO GET IT) stops with advice when PROGRAM is missing.
need = @command -v $(firstword $(1)) >/dev/null || { echo "make: $(firstword $(1)) is missing: $(2)" >&2; exit 1; }

include make/build.mk
include $(filter-out make/build.mk,$(sort $(wildcard make/*.mk)))
