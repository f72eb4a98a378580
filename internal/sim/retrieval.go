package sim

import "fmt"

// serveImageRetrieval answers as NVIDIA's page-element services do, and finds nothing.
func serveImageRetrieval(x *exchange) error {
	var r struct {
		Input []struct{ Type, URL string }
	}
	if err := x.decode(&r); err != nil {
		return err
	}
	body := []byte(`{"data":[`)
	for i, image := range r.Input {
		if image.Type != "image_url" || image.URL == "" {
			return badRequest("input %d needs the type image_url and a url", i)
		}
		body = fmt.Appendf(comma(body, i), `{"index":%d,"bounding_boxes":{}}`, i)
	}
	return x.prefillOnly("", make([]prompt, len(r.Input)), func(*generation) []byte { return append(body, "]}"...) })
}
