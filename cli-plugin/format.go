package main

import (
	"cmp"
	"io"
	"reflect"
	"strings"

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
