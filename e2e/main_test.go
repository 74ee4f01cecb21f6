// Package e2e tests the built plugin from the outside.
package e2e

import (
	"testing"

	"mcpops/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
