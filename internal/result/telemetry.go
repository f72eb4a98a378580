package result

// Sample is a line of telemetry.jsonl: one reading of one GPU.
type Sample struct {
	Time   int64              `json:"t_ns"`
	Host   string             `json:"host"`
	UUID   string             `json:"uuid"`
	Name   string             `json:"name"`
	Values map[string]float64 `json:"values"`
	// Missing gives the reason for each metric that could not be read.
	Missing map[string]string `json:"missing,omitempty"`
}

// Telemetry is the state of the machines over a level's measured span.
type Telemetry struct {
	GPUs []GPU `json:"gpus"`
}

// GPU is one device over a level's measured span.
type GPU struct {
	UUID    string  `json:"uuid"`
	Name    string  `json:"name"`
	Host    string  `json:"host"`
	Metrics Metrics `json:"metrics"`
	// Unknown gives the reason for each metric that is null.
	Unknown map[string]string `json:"unknown,omitempty"`
}
