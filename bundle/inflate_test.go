package bundle

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func inflate(t *testing.T, packed []byte, ahead int64) ([]byte, error) {
	t.Helper()
	in := must(newInflater(newFrames(t.Context(), bytes.NewReader(packed))))
	defer in.Close()
	in.frames.credit.Store(ahead)
	return io.ReadAll(in)
}

func TestBlocksThatHoldNothingAreBounded(t *testing.T) {
	// A compressed block with no literals and no sequences.
	const hollow, last = "\x14\x00\x00\x00\x00", "\x15\x00\x00\x00\x00"
	for _, packed := range []string{strings.Repeat(frameMagic+"\x80\x00\x00\x00\x00\x00"+last, 5000), frameMagic + "\x00\x00" + strings.Repeat(hollow, 5000) + last} {
		if plain, err := inflate(t, []byte(packed), maxAhead); err != nil || len(plain) > 0 {
			t.Fatalf("within the limit, got %d bytes and %v", len(plain), err)
		}
		if _, err := inflate(t, []byte(packed), 10_000); !isRefusal(err) {
			t.Errorf("past the limit, got %v", err)
		}
	}
}

// With more frames than workers, a fault may lie behind frames that are still in progress.
func TestManyFramesKeepTheirOrderAndTheirFaults(t *testing.T) {
	const count, size = 40, 1000
	f, plain := newFixture(t), make([]byte, count*size)
	must(rand.NewChaCha8([32]byte{}).Read(plain))
	var packed []byte
	for part := range slices.Chunk(plain, size) {
		packed = append(packed, f.compress(part)...)
	}
	// These bytes do not shrink, and pass a small allowance only by what they earn.
	if got, err := inflate(t, packed, 10*size); err != nil || !bytes.Equal(got, plain) {
		t.Fatalf("got %d bytes and %v", len(got), err)
	}
	for at := size / 2; at < len(packed); at += len(packed) / count {
		changed := slices.Clone(packed)
		changed[at] ^= 1
		for _, damaged := range [][]byte{changed, packed[:at]} {
			if got, err := inflate(t, damaged, maxAhead); err == nil || len(got) > at || !bytes.HasPrefix(plain, got) {
				t.Fatalf("with a fault at %d, got %d bytes and %v", at, len(got), err)
			}
		}
	}
}
