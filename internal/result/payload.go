package result

import "iter"

// PayloadsFile is written only on request, as it holds prompts and replies.
const PayloadsFile = "payloads.jsonl"

// Payload is what one request and its reply said. Its ID is its record's.
type Payload struct {
	ID    string `json:"id"`
	Level int    `json:"level"`
	// Request is the body as it was sent.
	Request string `json:"request"`
	// Responses holds the text of each token event.
	Responses []string `json:"responses"`
}

// Payloads yields the payloads, in about the order of their records.
func (f Folder) Payloads() iter.Seq2[*Payload, error] {
	return readLines[Payload](f.Path(PayloadsFile))
}
