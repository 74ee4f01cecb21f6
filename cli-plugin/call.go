package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
	"mcpops/backend/tools"
)

func newCallCommand(dockerCLI command.Cli) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "call [OPTIONS] TOOL [KEY=VALUE...]",
		Short: "Run one tool and print what an assistant would see",
		Long:  "Run one tool, under the same policy, and print what an assistant would see. Repeat a key to give a list.",
		Example: `  docker mcpops call docker_list_containers host='*' status=running
  docker mcpops call docker_get_logs host=nas container=web since=1h grep=error
  docker mcpops call memory__search_nodes query=docker`,
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeCall(dockerCLI),
		RunE:              func(cmd *cobra.Command, args []string) error { return runCall(cmd, dockerCLI, options, args) },
	}
	options.addFlags(cmd, dockerCLI)
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		text, oneTool := describeTools(cmd.Flags().Arg(0))
		if cmd.Long += "\n\n" + text; oneTool {
			cmd.Example = "" // They are of other tools.
		}
		cmd.Parent().HelpFunc()(cmd, args)
	})
	return cmd
}

// describeTools gives a tool's arguments, or for any other name the list of tools.
func describeTools(name string) (_ string, oneTool bool) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	all := tools.Inventory()
	i := slices.IndexFunc(all, func(t *tools.Tool) bool { return t.Name == name })
	if i >= 0 {
		fmt.Fprintf(table, "%s (needs %s access): %s\n", name, all[i].Access, all[i].Description)
		for _, p := range all[i].Parameters {
			kind := cmp.Or(strings.Join(p.Enum, "|"), p.Type)
			if p.Required {
				kind += " (required)"
			} else if p.Default != "" {
				kind += " (default " + p.Default + ")"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\n", p.Name, kind, p.Help)
		}
	} else {
		fmt.Fprintln(table, "Tools, and the access that they need ('call TOOL --help' shows the arguments):")
		for _, t := range all {
			fmt.Fprintf(table, "  %s\t%s\n", t.Name, t.Access)
		}
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return text.String(), i >= 0
}

func runCall(cmd *cobra.Command, dockerCLI command.Cli, options serveOptions, args []string) error {
	arguments, err := encodePairs(args[1:])
	if err != nil {
		return err
	}
	runner, _, err := options.newRunner(cmd, dockerCLI)
	if err != nil {
		return err
	}
	defer runner.Close()
	req := gate.Request{Client: "mcpops call", Tool: args[0], Arguments: arguments}
	if dockerCLI.In().IsTerminal() {
		req.Ask = func(question string) error { return askTerminal(cmd.Context(), dockerCLI, question) }
	}
	reply := runner.Call(cmd.Context(), req)
	if reply.IsError {
		return cli.StatusError{Status: reply.Text}
	}
	_, err = fmt.Fprintln(dockerCLI.Out(), reply.Text)
	return err
}

// encodePairs leaves every value a string: tools read "50" as a number where they want one, and a hosted tool's schema says where that is.
func encodePairs(pairs []string) (json.RawMessage, error) {
	lists := map[string][]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not KEY=VALUE; write it as in container=web", pair)
		}
		lists[key] = append(lists[key], value)
	}
	object := map[string]any{}
	for key, values := range lists {
		if len(values) == 1 {
			object[key] = values[0]
		} else {
			object[key] = values
		}
	}
	return json.Marshal(object)
}

func askTerminal(ctx context.Context, dockerCLI command.Cli, question string) error {
	fmt.Fprint(dockerCLI.Err(), question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(dockerCLI.In()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case word := <-answer:
		if word != "y" && word != "yes" {
			return policy.ErrDeclined
		}
		return nil
	}
}

func withKey(key string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, key+"="+value)
	}
	return words
}

func completeCall(dockerCLI command.Cli) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		var words []string
		if strings.HasPrefix(typed, "host=") {
			names, directive := completeHosts(dockerCLI)(cmd, args, "")
			return withKey("host", names), directive
		}
		for _, tool := range tools.Inventory() {
			if len(args) == 0 {
				words = append(words, cobra.CompletionWithDesc(tool.Name, tool.Description))
			} else if tool.Name == args[0] {
				for _, p := range tool.Parameters {
					if strings.HasPrefix(typed, p.Name+"=") {
						return withKey(p.Name, p.Enum), cobra.ShellCompDirectiveNoFileComp
					}
					words = append(words, p.Name+"=")
				}
				if tool.Reach != tools.NoHost {
					words = append(words, "host=")
				}
				return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
