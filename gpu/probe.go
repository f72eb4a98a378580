//go:build linux

package gpu

import (
	"fmt"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	_ "airgauge/gpu/internal/bind" // turns a missing symbol into an error code
)

// A probe is one question to the driver. read answers in NVML's units, with a
// number for each metric.
type probe struct {
	metrics []metric
	read    func(nvml.Device) ([]uint64, nvml.Return)
}

type metric struct {
	key, unit string
	per       float64 // NVML's units in one of ours
}

// probes lists all that is sampled. Energy comes first, nearest to the
// reading's time, since it is subtracted across readings.
func probes() []probe {
	return []probe{
		{[]metric{{"energy_counter", "J", 1e3}}, single(nvml.Device.GetTotalEnergyConsumption)},
		{[]metric{{"gpu_power_usage", "W", 1e3}}, single(nvml.Device.GetPowerUsage)},
		{[]metric{{"gpu_utilization", "%", 1}}, readUtilization},
		{[]metric{{"gpu_memory_used", "GB", 1e9}, {"total_gpu_memory", "GB", 1e9}}, readMemory},
	}
}

func single[N uint32 | uint64](call func(nvml.Device) (N, nvml.Return)) func(nvml.Device) ([]uint64, nvml.Return) {
	return func(d nvml.Device) ([]uint64, nvml.Return) {
		n, code := call(d)
		return []uint64{uint64(n)}, code
	}
}

func readUtilization(d nvml.Device) ([]uint64, nvml.Return) {
	rates, code := d.GetUtilizationRates()
	return []uint64{uint64(rates.Gpu)}, code
}

// readMemory prefers the second version, which agrees with nvidia-smi: the
// first counts the driver's own reserve as used.
func readMemory(d nvml.Device) ([]uint64, nvml.Return) {
	memory, code := d.GetMemoryInfo_v2()
	if code == nvml.ERROR_FUNCTION_NOT_FOUND || code == nvml.ERROR_ARGUMENT_VERSION_MISMATCH {
		old, code := d.GetMemoryInfo()
		return []uint64{old.Used, old.Total}, code
	}
	return []uint64{memory.Used, memory.Total}, code
}

// explain puts a failure of NVML in plain words.
func explain(code nvml.Return) string {
	switch code {
	case nvml.ERROR_LIBRARY_NOT_FOUND:
		return "no NVIDIA driver was found (libnvidia-ml.so.1 cannot be loaded)"
	case nvml.ERROR_DRIVER_NOT_LOADED:
		return "the NVIDIA driver is not loaded; if it is installed, running nvidia-smi once loads it"
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		return "the NVIDIA library and kernel module differ in version; a reboot usually mends that"
	case nvml.ERROR_NO_PERMISSION:
		return "the driver does not permit this user to read it"
	case nvml.ERROR_NOT_SUPPORTED:
		return "not supported by this GPU"
	case nvml.ERROR_FUNCTION_NOT_FOUND:
		return "this driver lacks the NVML function; a newer one has it"
	case nvml.ERROR_GPU_IS_LOST:
		return "the GPU is lost: it has fallen off the bus or stopped answering"
	}
	return fmt.Sprintf("NVML error %d (%s)", int32(code), code.Error())
}
