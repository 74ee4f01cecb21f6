package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/cli/flags"
	"github.com/spf13/cobra"
)

// row is embedded by the rows of a list. Their other fields are what a template can name.
type row struct{}

func (row) FullHeader() any { return nil }

func addFormatFlag(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVar(format, "format", "", flags.FormatHelp)
	_ = cmd.RegisterFlagCompletionFunc("format", completeWords(formatter.TableFormatKey, formatter.JSONFormatKey))
}

// listOptions are the flags of an ls command.
type listOptions struct {
	template string
	quiet    bool
}

func (o *listOptions) addFlags(cmd *cobra.Command, quietUsage string) {
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, quietUsage)
	addFormatFlag(cmd, &o.template)
}

func (o *listOptions) format(quiet string) string {
	if o.quiet {
		return quiet
	}
	return o.template
}

// forEach goes on past a failure, and prints each name that succeeded, as Docker's own commands do.
func forEach(dockerCLI command.Cli, names []string, do func(name string) error) error {
	var failures []error
	for _, name := range names {
		if err := do(name); err != nil {
			failures = append(failures, err)
		} else {
			fmt.Fprintln(dockerCLI.Out(), name)
		}
	}
	return errors.Join(failures...)
}

// printList prints rows as Docker's own lists do: as the table, as JSON, or by a template.
func printList[Row formatter.SubContext](out io.Writer, format, table string, rows []Row) error {
	if cmp.Or(format, formatter.TableFormatKey) == formatter.TableFormatKey {
		format = "table " + table
	}
	titles := formatter.SubHeaderContext{}
	for field := range reflect.TypeFor[Row]().Fields() {
		titles[field.Name] = strings.ToUpper(field.Name)
	}
	list := formatter.Context{Output: out, Format: formatter.Format(format)}
	return list.Write(&formatter.HeaderContext{Header: titles}, func(write func(formatter.SubContext) error) error {
		for _, r := range rows {
			if err := write(r); err != nil {
				return err
			}
		}
		return nil
	})
}
