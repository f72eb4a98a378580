package sim

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A document is a KServe message that can be written as JSON or as protobuf.
type document []member

// A member's value is a string, []byte, bool, int64, enum or document, a list
// of strings, int64s or documents, or a map of strings.
type member struct {
	number protowire.Number
	name   string
	value  any
}

type enum struct {
	number int64
	name   string
}

func (e enum) MarshalJSON() ([]byte, error) { return quote(e.name), nil }

func (d document) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, m := range d {
		b = append(append(append(comma(b, i), quote(m.name)...), ':'), marshal(m.value)...)
	}
	return append(b, '}'), nil
}

func (d document) proto() (b []byte) {
	for _, m := range d {
		b = appendField(b, m.number, m.value)
	}
	return b
}

func appendField(b []byte, n protowire.Number, value any) []byte {
	switch v := value.(type) {
	case string:
		return protowire.AppendString(protowire.AppendTag(b, n, protowire.BytesType), v)
	case []byte:
		return protowire.AppendBytes(protowire.AppendTag(b, n, protowire.BytesType), v)
	case int64:
		return protowire.AppendVarint(protowire.AppendTag(b, n, protowire.VarintType), uint64(v))
	case bool:
		return appendField(b, n, int64(protowire.EncodeBool(v)))
	case enum:
		return appendField(b, n, v.number)
	case document:
		return appendField(b, n, v.proto())
	case []int64:
		var packed []byte
		for _, item := range v {
			packed = protowire.AppendVarint(packed, uint64(item))
		}
		return appendField(b, n, packed)
	case []string:
		for _, item := range v {
			b = appendField(b, n, item)
		}
	case []document:
		for _, item := range v {
			b = appendField(b, n, item)
		}
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b = appendField(b, n, document{{1, "key", key}, {2, "value", v[key]}})
		}
	default:
		panic("a document holds a value that protobuf has no type for")
	}
	return b
}

// A field is one field of a protobuf message as it came.
type field struct {
	number protowire.Number
	kind   protowire.Type
	varint uint64
	bytes  []byte // of every kind but a varint
}

// eachField calls visit with the fields of a message, until one fails.
func eachField(b []byte, visit func(field) error) error {
	for len(b) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(b)
		size := -1
		if tagSize > 0 {
			size = protowire.ConsumeFieldValue(number, kind, b[tagSize:])
		}
		if size < 0 {
			return badRequest("the message is not valid protobuf")
		}
		f := field{number: number, kind: kind, bytes: b[tagSize : tagSize+size]}
		switch kind {
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(f.bytes)
		case protowire.VarintType:
			f.varint, _ = protowire.ConsumeVarint(f.bytes)
			f.bytes = nil
		}
		if err := visit(f); err != nil {
			return err
		}
		b = b[tagSize+size:]
	}
	return nil
}

// eachVarint visits the values of a repeated integer, packed or not.
func (f field) eachVarint(visit func(uint64)) error {
	if f.kind == protowire.VarintType {
		visit(f.varint)
	}
	for b := f.bytes; len(b) > 0; {
		value, size := protowire.ConsumeVarint(b)
		if size < 0 {
			return badRequest("the message is not valid protobuf")
		}
		visit(value)
		b = b[size:]
	}
	return nil
}
