package config

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"

	"mcpops/backend/jsonc"
	"mcpops/backend/suggest"
)

// decode fills the file's fields from its document. encoding/json will not do: it
// takes "readonly" for "readOnly", and knows no line for an unknown key or a bad level.
func (f *File) decode() error {
	return f.decodeValue(f.doc.Root(), reflect.ValueOf(f).Elem(), "the file")
}

func (f *File) decodeValue(from *hujson.Value, into reflect.Value, name string) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch value := from.Value.(type) {
	case *hujson.Object:
		if into.Kind() == reflect.Struct {
			return f.decodeStruct(value, into)
		}
		if into.Kind() == reflect.Map {
			return f.decodeMap(value, into)
		}
	case *hujson.Array:
		if into.Kind() == reflect.Slice {
			into.Set(reflect.MakeSlice(into.Type(), len(value.Elements), len(value.Elements)))
			for i := range value.Elements {
				if err := f.decodeValue(&value.Elements[i], into.Index(i), "an item of "+name); err != nil {
					return err
				}
			}
			return nil
		}
	case hujson.Literal:
		err := json.Unmarshal(value, into.Addr().Interface())
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); !wrongType && value.Kind() != 'n' {
			return f.errorAtValue(from, err)
		}
	}
	return f.errorAtValue(from, fmt.Errorf("%s must be %s", name, describe(into.Type())))
}

func (f *File) decodeStruct(object *hujson.Object, into reflect.Value) error {
	var keys []string
	for field := range into.Type().Fields() {
		if field.IsExported() {
			keys = append(keys, field.Tag.Get("json"))
		}
	}
	for i := range object.Members {
		member := &object.Members[i]
		key := keyOf(member)
		index := slices.Index(keys, key)
		if index < 0 {
			return f.errorAtValue(&member.Name, fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, keys)))
		}
		if err := f.decodeValue(&member.Value, into.Field(index), key); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) decodeMap(object *hujson.Object, into reflect.Value) error {
	into.Set(reflect.MakeMap(into.Type()))
	for i := range object.Members {
		member := &object.Members[i]
		item := reflect.New(into.Type().Elem()).Elem()
		if err := f.decodeValue(&member.Value, item, fmt.Sprintf("%q", keyOf(member))); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(keyOf(member)), item)
	}
	return nil
}

func keyOf(member *hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

func describe(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string in quotes"
	case kind == reflect.Bool:
		return "true or false, without quotes"
	case kind == reflect.Int:
		return "a whole number, without quotes"
	case kind == reflect.Float64:
		return "a number, without quotes"
	case kind == reflect.Slice:
		return `a list, as in ["a", "b"]`
	default:
		return "an object, in { }"
	}
}

func (f *File) errorAtValue(value *hujson.Value, cause error) error {
	if cause == nil {
		return nil
	}
	line, column := f.doc.Position(value)
	return fmt.Errorf("%s: %w", f.path, &jsonc.Error{Line: line, Column: column, Cause: cause.Error()})
}
