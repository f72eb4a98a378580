package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing/fstest"

	"airgauge/runner"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Scattering."}}],"usage":{"completion_tokens":3}}`)
	}))
	defer server.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // nothing of value is in it

	plan, err := runner.ParsePlan([]byte(`
url: ` + server.URL + `
model: demo
streaming: false
dataset: questions
concurrency: [1, 2]
request-count: 4
`))
	if err != nil {
		panic(err)
	}
	result, err := runner.Run(context.Background(), plan, runner.Env{
		Dial:        new(net.Dialer).DialContext,
		Files:       fstest.MapFS{"datasets/questions.jsonl": {Data: []byte(`{"text":"Why is the sky blue?"}` + "\n")}},
		ArtifactDir: dir,
	})
	if err != nil {
		panic(err)
	}

	var summary struct {
		Levels []struct {
			Load     struct{ Concurrency int }
			Requests struct{ OK int }
		}
	}
	if err := json.Unmarshal(result.Summary, &summary); err != nil {
		panic(err)
	}
	for _, level := range summary.Levels {
		fmt.Printf("concurrency %d: %d ok\n", level.Load.Concurrency, level.Requests.OK)
	}
	// Output:
	// concurrency 1: 4 ok
	// concurrency 2: 4 ok
}
