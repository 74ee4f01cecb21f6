package deploy

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/cli/opts"
	"github.com/spf13/pflag"

	"mcpops/backend/engine"
)

// Request is a call of docker run. Its values are in that command's syntax.
type Request struct {
	Image, Name, Network, Restart string
	Command, Env, Ports, Volumes  []string
	// Options are further flags, each with its value or followed by it.
	Options []string
	DryRun  bool
}

// options is a request, parsed.
type options struct {
	engine.Spec
	remove                                     bool
	volumes, mounts, tmpfs, labels, logOptions []string
}

// dangerous flags get a refusal; any other that is not in [options.flags] is merely unknown.
func dangerous(flag string) bool {
	return slices.Contains([]string{
		"privileged", "cap-add", "device", "device-cgroup-rule", "gpus", "runtime", "cgroup-parent", "volume-driver",
		"use-api-socket", "env-file", "label-file", "cidfile", "annotation",
	}, flag)
}

// flags binds the supported flags of docker run to o. A key such as "user u" gives the long and the short name.
func (o *options) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	for flag, value := range map[string]*string{
		"name": &o.Name, "restart": &o.Restart, "user u": &o.User, "workdir w": &o.WorkingDir, "hostname h": &o.Hostname,
		"stop-signal": &o.StopSignal, "log-driver": &o.LogDriver, "health-cmd": &o.Health.Command, "ip": &o.IP,
	} {
		long, short, _ := strings.Cut(flag, " ")
		f.StringVarP(value, long, short, *value, "")
	}
	for flag, list := range map[string]*[]string{
		"env e": &o.Env, "publish p": &o.Ports, "volume v": &o.volumes, "mount": &o.mounts, "tmpfs": &o.tmpfs, "label l": &o.labels,
		"volumes-from": &o.VolumesFrom, "network-alias": &o.Aliases, "dns": &o.DNS,
		"cap-drop": &o.CapDrop, "security-opt": &o.SecurityOptions, "log-opt": &o.logOptions, "group-add": &o.Groups, "ulimit": &o.Ulimits,
	} {
		long, short, _ := strings.Cut(flag, " ")
		f.FuncP(long, short, "", func(value string) error { *list = append(*list, value); return nil })
	}
	for flag, value := range map[string]*bool{
		"rm": &o.remove, "init": &o.Init, "read-only": &o.ReadOnly, "tty t": &o.TTY, "interactive i": &o.Stdin, "detach d": new(bool),
	} {
		long, short, _ := strings.Cut(flag, " ")
		f.BoolVarP(value, long, short, false, "")
	}
	for flag, kind := range map[string]string{"network": "network", "net": "network", "pid": "pid", "ipc": "ipc", "uts": "uts", "userns": "user", "cgroupns": "cgroup"} {
		f.Func(flag, "", func(mode string) error {
			if o.Namespaces[kind] != "" {
				return errors.New("it is given twice")
			}
			o.Namespaces[kind] = mode
			return nil
		})
	}
	f.Func("entrypoint", "", func(program string) error { o.Entrypoint = []string{program}; return nil })
	f.Func("add-host", "", func(text string) error {
		// The engine knows only one of the CLI's spellings.
		host, err := opts.ValidateExtraHost(text)
		o.ExtraHosts = append(o.ExtraHosts, host)
		return err
	})
	f.Func("stop-timeout", "", func(text string) error {
		seconds, err := strconv.Atoi(text)
		o.StopTimeout = &seconds
		return err
	})
	f.VarP((*opts.MemBytes)(&o.Memory), "memory", "m", "")
	f.Var((*opts.MemBytes)(&o.ShmSize), "shm-size", "")
	f.Var((*opts.NanoCPUs)(&o.NanoCPUs), "cpus", "")
	f.Int64Var(&o.PIDs, "pids-limit", 0, "")
	f.DurationVar(&o.Health.Interval, "health-interval", 0, "")
	f.DurationVar(&o.Health.Timeout, "health-timeout", 0, "")
	f.DurationVar(&o.Health.StartPeriod, "health-start-period", 0, "")
	f.IntVar(&o.Health.Retries, "health-retries", 0, "")
	return f
}

// parse returns what it has read even with an error, so that the secrets in it can be masked.
func (r Request) parse() (*options, error) {
	o := &options{volumes: r.Volumes, Spec: engine.Spec{
		Image: r.Image, Name: r.Name, Restart: r.Restart, Command: r.Command, Env: r.Env, Ports: r.Ports,
		Namespaces: map[string]string{"network": r.Network},
	}}
	if err := o.parseFlags(r.Options); err != nil {
		return o, err
	}
	o.Labels, o.LogOptions = opts.ConvertKVStringsToMap(o.labels), opts.ConvertKVStringsToMap(o.logOptions)
	if o.Name != "" && !engine.IsName(o.Name) {
		return o, fmt.Errorf("%.100q cannot name a container: use letters, digits and _.-", o.Name)
	}
	if o.remove && o.Restart != "" && o.Restart != "no" {
		return o, errors.New("--rm and a restart policy conflict; give one of them")
	}
	if o.IP != "" && slices.Contains([]string{"", "default", "bridge", "none"}, o.Namespaces["network"]) {
		return o, errors.New("--ip needs a network that the user has created; give network")
	}
	for i, variable := range o.Env {
		if name, _, ok := strings.Cut(variable, "="); !ok || name == "" {
			return o, fmt.Errorf("env entry %d has no name or no value, and none is taken from the user's environment", i+1)
		}
	}
	if err := o.parseMounts(); err != nil {
		return o, err
	}
	return o, o.Validate()
}

// cutAtSpace splits an item such as "--memory 1g", which models send as readily as two.
func cutAtSpace(item string) (flag, value string, ok bool) {
	flag, value, ok = strings.Cut(item, " ")
	return flag, value, ok && strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=")
}

// isCommandLine reports whether an item is a piece of a command line. Taken as one value, it would set what nobody meant.
func isCommandLine(flags *pflag.FlagSet, item string) bool {
	if _, value, ok := cutAtSpace(item); ok && (strings.HasSuffix(value, `"`) || strings.HasSuffix(value, "'")) {
		return true
	}
	// A command has flags of its own.
	if strings.HasPrefix(item, "--health-cmd") {
		return strings.Contains(item, " --health-")
	}
	return strings.HasPrefix(item, "-") && slices.ContainsFunc(strings.Fields(item)[1:], func(word string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		return word[0] == '-' && (flags.Lookup(name) != nil || dangerous(name) || len(name) == 1 && flags.ShorthandLookup(name) != nil)
	})
}

func (o *options) parseFlags(given []string) error {
	var args []string
	flags := o.flags()
	for i, arg := range given {
		if isCommandLine(flags, arg) {
			return fmt.Errorf(`item %d of options has several flags, or a shell's quotes; give each flag and each value an item, as in ["-e", "A=b c", "--init"]`, i+1)
		}
		if flag, value, ok := cutAtSpace(arg); ok {
			arg = flag + "=" + value
		}
		args = append(args, arg)
	}
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if dangerous(unknown.GetSpecifiedName()) {
			return NotAllowed("--%s", unknown.GetSpecifiedName())
		}
		var known []string
		flags.VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
		return fmt.Errorf("the option %.50q is not supported; these are: %s", unknown.GetSpecifiedName(), strings.Join(known, " "))
	}
	if err == nil && flags.NArg() > 0 {
		return errors.New("options takes only flags, one to an item; the image and the command have their own arguments")
	}
	return err
}
