package jsonc

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"mcpops/backend/suggest"
)

// Decode stores the document in a Go value, as json.Unmarshal does. A value of
// the wrong type gives an *Error.
func (d *Document) Decode(into any) error {
	return d.DecodeValue(&d.root, into)
}

// DecodeValue is Decode for one value of the document.
func (d *Document) DecodeValue(v *hujson.Value, into any) error {
	// Standardize blanks out comments in place, so offsets stay those of the text.
	standard := hujson.Value{Value: v.Value}.Clone()
	standard.Standardize()
	err := json.Unmarshal(standard.Pack(), into)
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	at := v
	for inner := range v.All() {
		if inner.StartOffset < v.StartOffset+int(mismatch.Offset) {
			at = inner
		}
	}
	subject := "the value"
	if mismatch.Field != "" {
		subject = strconv.Quote(mismatch.Field)
	}
	return d.wrongType(at, subject, mismatch.Type)
}

// DecodeStrict is Decode for a file of settings, in which null and an unknown key are errors too.
// encoding/json will not do: it takes "readonly" for "readOnly", and knows no line for an unknown
// key or for a value that its type refuses.
func (d *Document) DecodeStrict(into any) error {
	return d.fill(reflect.ValueOf(into).Elem(), &d.root, "the file")
}

// fill decodes a value, which an error calls subject.
func (d *Document) fill(into reflect.Value, from *hujson.Value, subject string) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch value := from.Value.(type) {
	case *hujson.Object:
		if into.Kind() == reflect.Struct {
			return d.fillStruct(into, value)
		}
		if into.Kind() == reflect.Map {
			return d.fillMap(into, value)
		}
	case *hujson.Array:
		if into.Kind() == reflect.Slice {
			return d.fillSlice(into, value, subject)
		}
	case hujson.Literal:
		if !utf8.Valid(value) { // encoding/json would put U+FFFD in a path without a word.
			return errorAt(d.text, from.StartOffset, subject+" is not UTF-8; save the file in that encoding")
		}
		err := json.Unmarshal(value, into.Addr().Interface())
		if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch || value.Kind() == 'n' {
			break
		}
		if err != nil {
			return errorAt(d.text, from.StartOffset, err.Error())
		}
		return nil
	}
	return d.wrongType(from, subject, into.Type())
}

func (d *Document) fillStruct(into reflect.Value, from *hujson.Object) error {
	var keys []string
	var fields []reflect.Value
	for field, value := range into.Fields() {
		if field.IsExported() {
			keys, fields = append(keys, field.Tag.Get("json")), append(fields, value)
		}
	}
	for _, m := range from.Members {
		key := name(m)
		i := slices.Index(keys, key)
		if i < 0 {
			return errorAt(d.text, m.Name.StartOffset, fmt.Sprintf("unknown key %.80q%s", key, suggest.Hint(key, keys)))
		}
		if err := d.fill(fields[i], &m.Value, key); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) fillMap(into reflect.Value, from *hujson.Object) error {
	into.Set(reflect.MakeMap(into.Type()))
	for _, m := range from.Members {
		item := reflect.New(into.Type().Elem()).Elem()
		if err := d.fill(item, &m.Value, fmt.Sprintf("%.80q", name(m))); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(name(m)), item)
	}
	return nil
}

func (d *Document) fillSlice(into reflect.Value, from *hujson.Array, subject string) error {
	into.Set(reflect.MakeSlice(into.Type(), len(from.Elements), len(from.Elements)))
	for i := range from.Elements {
		if err := d.fill(into.Index(i), &from.Elements[i], "an item of "+subject); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) wrongType(v *hujson.Value, subject string, t reflect.Type) error {
	want := "an object, in { }"
	switch kind := t.Kind(); {
	case kind == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		want = "a string in quotes"
	case kind == reflect.Bool:
		want = "true or false, without quotes"
	case kind == reflect.Int:
		want = "a whole number, without quotes"
	case kind == reflect.Float64:
		want = "a number, without quotes"
	case kind == reflect.Slice:
		want = `a list, as in ["a", "b"]`
	}
	return errorAt(d.text, v.StartOffset, subject+" must be "+want)
}
