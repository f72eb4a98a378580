package result

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Difference names the first thing in which two runs' plans, servers or inputs
// differ, or is "".
func Difference(a, b Run) string { return firstChange("", identity(a), identity(b)) }

// identity returns, as decoded JSON, what must stay the same through a run.
func identity(run Run) (decoded any) {
	digests := map[string]string{}
	for _, input := range run.Inputs {
		digests[input.Kind] += input.Digest
	}
	// These hold only plain data, which cannot fail to encode.
	data, _ := json.Marshal(map[string]any{"plan": run.Plan, "urls": run.Server.URLs, "inputs": digests})
	_ = json.Unmarshal(data, &decoded)
	return decoded
}

// firstChange names the first member in which two JSON values differ, or is "".
func firstChange(path string, was, now any) string {
	before, _ := was.(map[string]any)
	after, _ := now.(map[string]any)
	if before == nil || after == nil {
		if reflect.DeepEqual(was, now) {
			return ""
		}
		a, _ := json.Marshal(was)
		b, _ := json.Marshal(now)
		return fmt.Sprintf("%s was %s, then %s", path[1:], a, b)
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if change := firstChange(path+"."+key, before[key], after[key]); change != "" {
			return change
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if _, ok := before[key]; !ok {
			return firstChange(path+"."+key, nil, after[key])
		}
	}
	return ""
}
