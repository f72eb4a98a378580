//go:build linux

package gpu

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"airgauge/internal/fence"
	"airgauge/internal/helper"
)

// HelperName names the sampler's process on its hidden command line.
const HelperName = "nvml"

// The parent sends Options, and later shuts its side to ask for a last sample.
// The helper sends messages. Each is one JSON packet.
type message struct {
	Reading *Reading `json:",omitempty"`
	Failure string   `json:",omitempty"` // the last message, if no sampling is possible
	Done    bool     `json:",omitempty"` // the last message otherwise
}

const packetLimit = 64 << 10

// HelperMain is the main function of the sampler's process.
func HelperMain() int {
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func serve() error {
	parent, err := helper.Parent()
	if err != nil {
		return err
	}
	var opts Options
	if err := json.NewDecoder(parent).Decode(&opts); err != nil {
		return err
	}
	// Before any of the driver's code runs. Where seccomp is refused, the
	// parent's fence finds the same and reports it.
	_ = fence.DenyNetwork()

	stop := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, parent)
		close(stop)
	}()
	send := func(m message) { _ = json.NewEncoder(parent).Encode(m) } // fails only once the parent is gone
	if err := watchAll(opts.Interval, stop, send); err != nil {
		send(message{Failure: err.Error()})
	} else {
		send(message{Done: true})
	}
	return nil
}

// watchAll gives each GPU a goroutine, so that a stuck one silences no other.
// It never shuts NVML down: that call can hang, and the process is about to end.
func watchAll(interval time.Duration, stop <-chan struct{}, send func(message)) error {
	library := nvml.New()
	if code := library.Init(); code != nvml.SUCCESS {
		return errors.New(explain(code))
	}
	count, code := library.DeviceGetCount()
	if code != nvml.SUCCESS {
		return fmt.Errorf("cannot list the GPUs: %s", explain(code))
	}
	if count == 0 {
		return errors.New("the NVIDIA driver sees no GPU")
	}
	var all sync.WaitGroup
	for index := range count {
		all.Go(func() {
			d := open(library, index)
			ticker := time.NewTicker(interval)
			defer ticker.Stop()
			for last := false; ; {
				send(message{Reading: d.sample()})
				if last {
					return
				}
				select {
				case <-ticker.C:
				case <-stop:
					last = true
				}
			}
		})
	}
	all.Wait()
	return nil
}

type device struct {
	handle     nvml.Device
	index      int
	uuid, name string
	status     nvml.Return // of opening it
}

func open(library nvml.Interface, index int) device {
	d := device{index: index}
	if d.handle, d.status = library.DeviceGetHandleByIndex(index); d.status == nvml.SUCCESS {
		d.uuid, d.status = d.handle.GetUUID()
	}
	if d.status == nvml.SUCCESS {
		d.name, _ = d.handle.GetName() // a GPU is known by its UUID
	}
	return d
}

func (d device) sample() *Reading {
	r := &Reading{
		Time: time.Now(), UUID: d.uuid, Name: d.name, Index: d.index,
		Values: map[string]float64{}, Missing: map[string]string{},
	}
	for _, p := range probes() {
		raw, code := []uint64(nil), d.status
		if code == nvml.SUCCESS {
			raw, code = p.read(d.handle)
		}
		for i, m := range p.metrics {
			if code == nvml.SUCCESS {
				r.Values[m.key] = float64(raw[i]) / m.per
			} else {
				r.Missing[m.key] = explain(code)
			}
		}
	}
	return r
}
