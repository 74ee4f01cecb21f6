package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"mcpops/backend/hosts"
	"mcpops/backend/lifeline"
	"mcpops/cli-plugin/identity"
	"mcpops/extension"
)

type uiOptions struct{ noOpen, json bool }

func newUICommand(dockerCLI command.Cli) *cobra.Command {
	var options uiOptions
	cmd := &cobra.Command{
		Use:   "ui [OPTIONS]",
		Short: "See and control what assistants may do, in the browser",
		Example: `  docker mcpops ui
  docker mcpops ui --no-open`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runUI(cmd, dockerCLI, options) },
	}
	cmd.Flags().BoolVar(&options.noOpen, "no-open", false, "Do not open the browser")
	cmd.Flags().BoolVar(&options.json, "json", false, "Print the API's address and token, and end with the calling program")
	addConfigFlag(cmd)
	return cmd
}

func runUI(cmd *cobra.Command, dockerCLI command.Cli, options uiOptions) error {
	if apiOnly := options.json && options.noOpen; !apiOnly && !extension.HasPage() {
		return errors.New(extension.NoPage)
	}
	ctx := cmd.Context()
	if options.json {
		ctx = lifeline.Hold(ctx)
	}
	source, err := newSource(cmd, dockerCLI, hosts.Options{})
	if err != nil {
		return err
	}
	site, err := extension.Listen(source, identity.Version)
	if err != nil {
		return err
	}
	// A reader that has gone must not kill us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if options.json {
		err = json.NewEncoder(dockerCLI.Out()).Encode(site.Launch)
	} else {
		_, err = fmt.Fprintf(dockerCLI.Out(), "MCP Ops is at %s\nThe link works once. Press Ctrl-C to stop.\n", site.Link())
	}
	if err != nil {
		return err
	}
	if !options.noOpen {
		browser.Stdout, browser.Stderr = nil, nil
		// It may not return until the browser is closed.
		go func() {
			if err := browser.OpenURL(site.BriefLink()); err != nil {
				fmt.Fprintln(dockerCLI.Err(), "WARNING: cannot open a browser, so open the link yourself:", err)
			}
		}()
	}
	return site.Serve(ctx)
}
