package exchange

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parse(pieces ...string) (events []string, err error) {
	p := eventParser{emit: func(data []byte, isError bool) error {
		if isError {
			events = append(events, "!"+string(data))
		} else {
			events = append(events, string(data))
		}
		return nil
	}}
	for _, piece := range pieces {
		if err := p.feed([]byte(piece)); err != nil {
			return events, err
		}
	}
	err = p.finish()
	return events, err
}

func TestFraming(t *testing.T) {
	for stream, want := range map[string][]string{
		"data: a\n\ndata:b\r\n\r\ndata: c\r\r":        {"a", "b", "c"},
		":\n\n: ping\n\nid: 1\nretry: 5\ndata: a\n\n": {"a"},
		"data: a\ndata:  b\n\n":                       {"a\n b"},
		"\xef\xbb\xbfdata: a\n\n":                     {"a"},
		"data: unended":                               {"unended"},
		"data:\n\nevent: ping\n\n":                    nil,
		"event: error\ndata: a\n\ndata: b\n\n":        {"!a", "b"},
		"error: a\n\n":                                {"!a"},
		"{\"a\":1}\n{\"b\":2}\n":                      {`{"a":1}`, `{"b":2}`},
	} {
		if got, err := parse(stream); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", stream, got, err, want)
		}
	}
}

func TestEventsSurviveAnyEndingsAndAnyCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringMatching(`[a-zé猫:{]{1,6}`)).Draw(t, "events")
		var stream string
		for _, data := range want {
			end := rapid.SampledFrom([]string{"\n", "\r", "\r\n"}).Draw(t, "ending")
			stream += rapid.SampledFrom([]string{"data:", "data: ", ":" + end + "data: "}).Draw(t, "field") + data + end + end
		}
		var pieces []string
		for stream != "" {
			n := rapid.IntRange(1, len(stream)).Draw(t, "cut")
			pieces, stream = append(pieces, stream[:n]), stream[n:]
		}
		if got, err := parse(pieces...); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, %v", pieces, got, err)
		}
	})
}

func TestEventSizeLimit(t *testing.T) {
	piece := strings.Repeat("x", 1<<20)
	if got, err := parse("data: ", piece, piece, "\n\n"); err != nil || len(got) != 1 || len(got[0]) != 2<<20 {
		t.Errorf("an event of 2 MiB: %v", err)
	}
	for _, endless := range []string{piece, "data: " + piece + "\n"} {
		if _, err := parse(slices.Repeat([]string{endless}, 17)...); !errors.Is(err, errEventTooLarge) {
			t.Errorf("an endless event gave %v", err)
		}
	}
}

func FuzzEventParser(f *testing.F) {
	f.Add("data: a\r\n\r\n:\n\nevent: error\ndata: {}\n\n{}\n", uint(8))
	f.Fuzz(func(t *testing.T, stream string, cut uint) {
		cut %= uint(len(stream) + 1)
		whole, _ := parse(stream)
		if split, _ := parse(stream[:cut], stream[cut:]); !slices.Equal(whole, split) {
			t.Errorf("whole: %q; cut at %d: %q", whole, cut, split)
		}
	})
}
