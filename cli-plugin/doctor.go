package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/doctor"
	"mcpops/backend/hosts"
	"mcpops/backend/plain"
)

func newDoctorCommand(dockerCLI command.Cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "doctor [OPTIONS]",
		Short:             "Check the config, the hosts and the connected assistants",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd, dockerCLI) },
	}
	addConfigFlag(cmd)
	return cmd
}

func runDoctor(cmd *cobra.Command, dockerCLI command.Cli) error {
	source, err := newSource(cmd, dockerCLI, hosts.Options{})
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(dockerCLI.Out(), 0, 0, 2, ' ', 0)
	failures := 0
	for _, check := range doctor.Run(cmd.Context(), source) {
		fmt.Fprintf(out, "%s\t%s\t%s\n", check.Status, plain.Line(check.Subject), plain.Line(check.Detail))
		if check.Fix != "" {
			fmt.Fprintf(out, "\t\tfix: %s\n", plain.Line(check.Fix))
		}
		if check.Status == doctor.Failure {
			failures++
		}
	}
	if err := out.Flush(); err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%d of the checks failed", failures)
}
