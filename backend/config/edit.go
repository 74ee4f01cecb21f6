package config

import (
	"errors"
	"fmt"

	"mcpops/backend/jsonc"
	"mcpops/backend/state"
)

// Editor changes single values of a config file, and leaves its comments and order alone.
type Editor struct {
	// File is the file as it was before the edit.
	File *File
	// Before and After, if all three are set, run under the lock around the writing of a valid file.
	// They keep a second file in step with it. Undo follows Before if the writing fails.
	Before, After, Undo func() error
	err                 error
}

// Set gives a key a value.
func (e *Editor) Set(value any, keys ...string) {
	e.err = errors.Join(e.err, e.File.doc.Set(keys, value))
}

// Delete removes a key, if it is there.
func (e *Editor) Delete(keys ...string) {
	e.File.doc.Delete(keys)
}

// Edit changes the file at path, creating it if need be. A file that is not valid, before
// or after, is left as it was.
func Edit(dir state.Dir, path string, change func(*Editor) error) error {
	editor, begun := &Editor{}, false
	edit := func(old []byte) ([]byte, error) {
		if old == nil {
			old = fmt.Appendf(nil, "{\n  \"version\": %d\n}\n", Version)
		}
		file, err := Parse(path, old)
		if err != nil {
			return nil, err
		}
		editor.File = file
		if err := errors.Join(change(editor), editor.err); err != nil {
			return nil, err
		}
		data := file.doc.Bytes()
		_, err = Parse(path, data)
		// The line would be one of a file that was never written.
		if invalid, ok := errors.AsType[*jsonc.Error](err); ok {
			err = errors.New(invalid.Cause)
		}
		if err == nil && editor.Before != nil {
			err = editor.Before()
			begun = err == nil
		}
		return data, err
	}
	return dir.Locked(func() error {
		switch err := state.Replace(path, edit); {
		case !begun:
			return err
		case err != nil:
			return errors.Join(err, editor.Undo())
		default:
			return editor.After()
		}
	})
}
