// Package lifeline ties this process to the program that started it, without reading or writing anything.
package lifeline

import (
	"context"
	"os"
)

// Hold returns a context that ends when the parent process does, or when nobody can read standard output any more.
func Hold(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	parent := os.Getppid()
	go func() {
		defer cancel()
		wait(parent)
	}()
	return ctx
}
