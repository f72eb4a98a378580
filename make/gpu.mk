.PHONY: gpu-check

# Needs an NVIDIA GPU that nothing else is using, and nvidia-smi.
gpu-check: build
	$(call need,nvidia-smi,run this on a host with an NVIDIA GPU and its driver)
	@mkdir -p .build
	$(CC) -O2 -Wall -o .build/gpu-load gpu/internal/check/testdata/load.c -ldl
	@$(GO) build -trimpath -o .build/gpu-check ./gpu/internal/check
	@.build/gpu-check -run bin/run -load .build/gpu-load
