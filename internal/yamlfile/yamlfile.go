// Package yamlfile reads users' YAML files, within limits and with errors that
// point at the line.
package yamlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// Limits on a file, far above what anyone writes.
const (
	MaxBytes   = 1 << 20
	maxNesting = 64
	maxAliases = 32     // aliases of aliases multiply the size of what is decoded
	maxItems   = 20_000 // the parser's time grows with their square
)

// Decode fills value, which may be a struct, from one YAML document. A key
// that value has no field for is an error. Errors quote no line, since a line
// may hold a secret.
func Decode(data []byte, value any) error {
	if err := checkLimits(data); err != nil {
		return err
	}
	err := yaml.UnmarshalWithOptions(data, value, yaml.DisallowUnknownField())
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return fmt.Errorf("line %d: %s", located.GetToken().Position.Line, located.GetMessage())
	}
	return err
}

func checkLimits(data []byte) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("it is larger than the limit of %d bytes", MaxBytes)
	}
	var depth, aliases, items int
	var content bool
	for _, t := range lexer.Tokenize(string(data)) {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.MappingValueType, token.MappingKeyType, token.SequenceEntryType, token.CollectEntryType:
			items++
		case token.AliasType:
			aliases++
		case token.DocumentHeaderType:
			if content {
				return fmt.Errorf("line %d starts a second document: keep one", t.Position.Line)
			}
			continue
		case token.CommentType:
			continue
		}
		content = true
		// In block style, each level of nesting takes at least one more column.
		if depth > maxNesting || t.Type == token.SequenceEntryType && t.Position.Column > 8*maxNesting {
			return fmt.Errorf("line %d is nested deeper than the limit of %d", t.Position.Line, maxNesting)
		}
		if items > maxItems {
			return fmt.Errorf("line %d passes the limit of %d keys and list items", t.Position.Line, maxItems)
		}
		if aliases > maxAliases {
			return fmt.Errorf("line %d passes the limit of %d aliases", t.Position.Line, maxAliases)
		}
	}
	return nil
}

// Suggest returns "; did you mean X?" for the known key nearest to key, or
// nothing if none is near.
func Suggest(key string, known []string) string {
	key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
	best, least := "", max(2, len(key)/3)+1
	for _, candidate := range known {
		if d := distance(key, strings.ReplaceAll(candidate, "_", "-")); d < least {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
