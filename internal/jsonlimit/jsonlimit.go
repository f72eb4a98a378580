// Package jsonlimit refuses JSON that is small on the wire and huge once
// decoded: the three bytes of "{}," can become a struct of hundreds.
package jsonlimit

import (
	"bytes"
	"fmt"
)

const (
	maxItems = 1_000_000  // in one list or object
	maxTotal = 32_000_000 // room for a reply full of embeddings
	maxDepth = 10_000     // encoding/json's own
)

// Check returns an error if text holds too many values. Bad syntax is left to
// the decoder, as is deep nesting in a short text.
func Check(text []byte) error { return check(text, maxItems, maxTotal) }

func check(text []byte, mostItems, mostTotal int) error {
	// Nearly every text is cleared without a look at its structure.
	if len(text) < mostItems || bytes.Count(text, []byte(",")) < mostItems {
		return nil
	}
	var outer []int // the commas so far of each list or object that is open
	var commas, total int
	var quoted bool
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			outer, commas, total = append(outer, commas), 0, total+1
		case (c == ']' || c == '}') && len(outer) > 0:
			outer, commas = outer[:len(outer)-1], outer[len(outer)-1]
		case c == ',':
			commas, total = commas+1, total+1
		}
		switch {
		case commas >= mostItems:
			return fmt.Errorf("a JSON list or object passes the limit of %d items", mostItems)
		case total > mostTotal:
			return fmt.Errorf("the JSON passes the limit of %d values", mostTotal)
		case len(outer) > maxDepth:
			return fmt.Errorf("the JSON is nested deeper than the limit of %d", maxDepth)
		}
	}
	return nil
}
