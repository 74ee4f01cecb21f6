package e2e

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestOutputBudget(t *testing.T) {
	t.Parallel()
	env := []string{"HUGE=" + strings.Repeat(`é"\`, 20_000)}
	for i := range 1000 {
		env = append(env, fmt.Sprintf("SETTING_%d=%s", i, strings.Repeat("ü", 30)))
	}
	c := harness.Container(t, harness.Spec{Env: env, Exits: true, Script: `printf "n%04d $SETTING_1\n" $(seq 2000)`})

	for limit, config := range map[int]string{32 << 10: `{}`, 4096: `{"maxOutputBytes": 4096}`} {
		t.Run(config, func(t *testing.T) {
			u := harness.NewUser(t)
			u.Write(u.ConfigFile, config)
			s := u.Serve()
			cut := func(tool string, args harness.Args) string {
				t.Helper()
				text := s.OK(tool, args)
				assert.Check(t, len(text) <= limit, "%s gave %d bytes", tool, len(text))
				assert.Check(t, !strings.ContainsRune(text, utf8.RuneError), "%s cut a character", tool)
				harness.Has(t, text, "[truncated: ")
				return text
			}

			logs := cut("docker_get_logs", harness.Args{"container": c.Name, "tail": 2000})
			harness.Has(t, logs, "n2000")
			for _, full := range []bool{false, true} {
				record := cut("docker_inspect", harness.Args{"container": c.Name, "full": full})
				harness.JSON[map[string]any](t, record)
				harness.Has(t, record, c.Name, "exited")
			}
		})
	}
}
