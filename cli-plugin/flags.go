package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// ifGiven returns a flag's value, or nil if it was left out.
func ifGiven[T any](flags *pflag.FlagSet, flag string, get func(string) (T, error)) *T {
	if value, err := get(flag); err == nil && flags.Changed(flag) {
		return &value
	}
	return nil
}

// flagText returns a flag's value as it would be typed.
func flagText(flag *pflag.Flag) string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return strings.Join(list.GetSlice(), ",")
	}
	return flag.Value.String()
}

// refuseEmpty keeps an unset variable, as in --protect "$NAME", from passing for a flag that was left out.
func refuseEmpty(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && flagText(flags.Lookup(name)) == "" {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}
