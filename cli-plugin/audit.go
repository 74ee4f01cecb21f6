package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/command/formatter"
	"github.com/spf13/cobra"

	"mcpops/backend/audit"
	"mcpops/backend/logs"
	"mcpops/backend/plain"
	"mcpops/backend/suggest"
)

// auditLine has columns of fixed width, so that entries which follow later still line up.
const auditLine = "%-19s  %-14s  %-10s  %-23s  %-7s  %8s  %s\n"

type auditOptions struct {
	follow        bool
	tail          int
	since, format string
	filter        audit.Filter
}

type auditRow struct {
	row
	Time                               time.Time
	Client, Host, Tool, Outcome, Error string
	Arguments                          jsonText
	DurationMs                         float64
}

// jsonText is text in a template, and itself in JSON.
type jsonText string

func (j jsonText) MarshalJSON() ([]byte, error) { return json.RawMessage(j).MarshalJSON() }

func newAuditCommand(dockerCLI command.Cli) *cobra.Command {
	var options auditOptions
	cmd := &cobra.Command{
		Use:   "audit [OPTIONS]",
		Short: "Show what assistants did",
		Example: `  docker mcpops audit -f
  docker mcpops audit --since 2d --outcome refused`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runAudit(cmd, dockerCLI, options) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&options.follow, "follow", "f", false, "Follow new calls")
	flags.IntVarP(&options.tail, "tail", "n", -1, "Number of calls to show from the end (-1 for all)")
	flags.StringVar(&options.since, "since", "", "Show calls since a time (e.g. 10m, 2d, 2027-01-02T13:00Z)")
	flags.StringVar(&options.filter.Host, "host", "", "Show calls on one host")
	flags.StringVar(&options.filter.Tool, "tool", "", "Show calls of one tool")
	flags.StringVar((*string)(&options.filter.Outcome), "outcome", "", "Show calls with one outcome ("+strings.Join(audit.Outcomes(), ", ")+")")
	addFormatFlag(cmd, &options.format)
	_ = cmd.RegisterFlagCompletionFunc("host", completeHosts(dockerCLI))
	_ = cmd.RegisterFlagCompletionFunc("outcome", completeWords(audit.Outcomes()...))
	return cmd
}

func runAudit(cmd *cobra.Command, dockerCLI command.Cli, options auditOptions) (err error) {
	if outcome := string(options.filter.Outcome); outcome != "" && !slices.Contains(audit.Outcomes(), outcome) {
		return fmt.Errorf("--outcome: no outcome %q%s", outcome, suggest.Hint(outcome, audit.Outcomes()))
	}
	if options.filter.Since, err = logs.ParseTime(options.since, time.Now()); err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	log := audit.In(stateDir())
	entries, position, err := log.Last(options.tail, options.filter)
	if err != nil {
		return err
	}
	standard := options.format == "" || options.format == formatter.TableFormatKey
	if standard {
		fmt.Fprintf(dockerCLI.Out(), auditLine, "TIME", "CLIENT", "HOST", "TOOL", "OUTCOME", "TOOK", "ARGUMENTS")
	}
	show := func(entries ...audit.Entry) error {
		rows := make([]auditRow, len(entries))
		var table strings.Builder
		for i, e := range entries {
			if rows[i] = newAuditRow(e); standard {
				table.WriteString(rows[i].line())
			}
		}
		if !standard {
			return printList(dockerCLI.Out(), options.format, "", rows)
		}
		_, err := fmt.Fprint(dockerCLI.Out(), table.String())
		return err
	}
	if err := show(entries...); err != nil || !options.follow {
		return err
	}
	options.format = strings.TrimPrefix(options.format, formatter.TableFormatKey)
	return log.Follow(cmd.Context(), position, options.filter, func(e audit.Entry) error { return show(e) })
}

func newAuditRow(e audit.Entry) auditRow {
	return auditRow{
		Time: e.Time, Client: plain.Line(e.Client), Host: plain.Line(e.Host), Tool: plain.Line(e.Tool),
		Outcome: string(e.Outcome), Error: plain.Line(e.Error), Arguments: jsonText(plain.JSON(e.Arguments)), DurationMs: e.DurationMs,
	}
}

func (r auditRow) line() string {
	detail := string(r.Arguments)
	if r.Error != "" {
		detail += "  " + r.Error
	}
	return fmt.Sprintf(auditLine, r.Time.Local().Format(time.DateTime), r.Client, r.Host, r.Tool, r.Outcome, fmt.Sprintf("%.0fms", r.DurationMs), detail)
}
