package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"airgauge/internal/exit"
)

const oneObjectPerLine = `put one JSON object on each line, such as {"text": "Hello"}, with no commas between the lines`

// member is one key of a JSON object. A slice of them keeps the file's order.
type member struct {
	key   string
	value json.RawMessage
}

// parseLine returns the rows that one line stands for: one, or one per turn.
func parseLine(line []byte, number int, unused func(key string)) ([]Row, error) {
	if err := checkEncoding(line); err != nil {
		return nil, err
	}
	members, err := parseObject(line)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		if m.key == "turns" {
			return parseTurns(members, number, unused)
		}
	}
	row, err := parseRow(members, unused)
	return []Row{row}, err
}

func checkEncoding(line []byte) error {
	for _, magic := range []string{"\x1f\x8b", "\x28\xb5\x2f\xfd", "PK\x03\x04", "\xfd7zXZ", "BZh", "PAR1"} {
		if bytes.HasPrefix(line, []byte(magic)) {
			return exit.Hint(errors.New("this is a compressed or Parquet file, not JSONL"), "unpack or convert it first")
		}
	}
	if !utf8.Valid(line) {
		return exit.Hint(errors.New("the line is not valid UTF-8"),
			"convert the file, as with: iconv -f WINDOWS-1252 -t UTF-8")
	}
	return nil
}

// parseObject leaves out members that are null, as exports of tables write
// for an empty cell.
func parseObject(data []byte) ([]member, error) {
	if data[0] == '[' {
		return nil, exit.Hint(errors.New("found a JSON array, want an object"), "convert the file with: jq -c '.[]' FILE")
	}
	if data[0] != '{' {
		return nil, exit.Hint(fmt.Errorf("found %.30q, want a JSON object", data), oneObjectPerLine)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, _ = decoder.Token() // the brace seen above
	var members []member
	seen := map[string]bool{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, syntaxError(err)
		}
		var m member
		m.key, _ = token.(string)
		if err := decoder.Decode(&m.value); err != nil {
			return nil, syntaxError(err)
		}
		if seen[m.key] {
			return nil, exit.Hint(fmt.Errorf("the key %.60q appears twice", m.key), "keep one of them")
		}
		seen[m.key] = true
		if string(m.value) != "null" {
			members = append(members, m)
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, syntaxError(err)
	}
	if rest := bytes.TrimSpace(data[decoder.InputOffset():]); len(rest) > 0 {
		return nil, exit.Hint(fmt.Errorf("found %.30q after the object", rest), oneObjectPerLine)
	}
	return members, nil
}

func syntaxError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return exit.Hint(errors.New("the object does not end on its line"),
			`write a line break inside text as \n; if objects span lines, convert the file with: jq -c . FILE`)
	}
	return exit.Hint(fmt.Errorf("not valid JSON: %w", err), oneObjectPerLine)
}

// parseTurns flattens AIPerf's multi_turn layout.
func parseTurns(members []member, number int, unused func(string)) ([]Row, error) {
	var turns []json.RawMessage
	var whole, probe Row
	for _, m := range members {
		var err error
		switch {
		case m.key == "turns":
			err = decode(m, &turns)
		case m.key == "session_id":
			err = decode(m, target(&whole, m.key))
		case target(&probe, m.key) != nil:
			err = exit.Hint(fmt.Errorf(`%q stands beside "turns"`, m.key), "move it into a turn")
		default:
			unused(m.key)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(turns) == 0 {
		return nil, exit.Hint(errors.New(`"turns" is empty`), "add a turn or remove the line")
	}
	session := cmp.Or(whole.SessionID, fmt.Sprintf("line-%d", number))
	rows := make([]Row, 0, min(len(turns), 1024))
	for i, turn := range turns {
		var row Row
		members, err := parseObject(turn)
		if err == nil {
			row, err = parseRow(members, unused)
		}
		if err == nil && row.SessionID != "" && row.SessionID != session {
			err = exit.Hint(errors.New("it has a session_id of its own"), `put session_id beside "turns"`)
		}
		if err != nil {
			return nil, fmt.Errorf("turn %d: %w", i+1, err)
		}
		row.SessionID = session
		rows = append(rows, row)
	}
	return rows, nil
}

func parseRow(members []member, unused func(string)) (Row, error) {
	var row Row
	var others []string
	setBy := map[any]string{}
	for _, m := range members {
		field := target(&row, m.key)
		if field == nil {
			others = append(others, m.key)
			continue
		}
		if first, ok := setBy[field]; ok {
			return Row{}, exit.Hint(fmt.Errorf("%q and %q mean the same", first, m.key), "keep one of them")
		}
		setBy[field] = m.key
		if err := decode(m, field); err != nil {
			return Row{}, err
		}
	}
	if _, given := setBy[&row.Text]; !given && row.empty() && len(others) > 0 {
		return Row{}, exit.Hint(fmt.Errorf("the row has no prompt, only the keys %.200q", strings.Join(others, ", ")),
			`put the prompt under "text", as with: jq -c '{text: .YOUR_KEY}' FILE`)
	}
	if err := cmp.Or(row.validate(), row.checkMedia()); err != nil {
		return Row{}, err
	}
	for _, key := range others {
		unused(key)
	}
	return row, nil
}
