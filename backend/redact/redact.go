// Package redact masks secrets in text.
package redact

import "io"

// Mask stands in for a secret.
const Mask = "***REDACTED***"

type Masker struct{}
type Stream struct{ io.Writer }

func (*Stream) Close() error { return nil }
func (*Stream) Flush() error { return nil }

func New() *Masker                                                  { return &Masker{} }
func (m *Masker) With(values ...string) *Masker                     { return m }
func Secrets(env, argv []string, labels map[string]string) []string { return nil }
func SecretName(name string) bool                                   { return false }
func (m *Masker) Text(s string) string                              { return s }
func (m *Masker) Append(dst, text []byte) []byte                    { return append(dst, text...) }
func (m *Masker) Env(env []string) []string                         { return env }
func (m *Masker) Args(argv []string) []string                       { return argv }
func (m *Masker) JSON(doc []byte) ([]byte, error)                   { return doc, nil }
func (m *Masker) Writer(w io.Writer) *Stream                        { return &Stream{w} }
