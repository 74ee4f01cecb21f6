package assistant

import (
	"fmt"
	"os/exec"
	"strings"
)

// Status is the state of our entry in one configuration file.
type Status struct {
	Client  string `json:"client"`
	Title   string `json:"title"`
	Path    string `json:"path"`
	Project bool   `json:"project"`
	// Found says that the assistant has been used here, and Connected that it has our entry.
	Found     bool     `json:"found"`
	Connected bool     `json:"connected"`
	Command   string   `json:"command,omitempty"`
	Args      []string `json:"args,omitempty"`
	// ConfigFile is the config that the entry names, if any.
	ConfigFile string `json:"-"`
	// Problem is empty when all is well. Otherwise Fix says what to do.
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// DisconnectCommand returns what the user types to remove this entry.
func (s Status) DisconnectCommand() string { return commandFor("disconnect", s.Client, s.Project) }

// Statuses reports on the user's file of every client, and on the files of the
// project in the working directory that have our entry or cannot be read.
func Statuses() []Status {
	var statuses []Status
	for _, c := range Clients() {
		user := c.status(false)
		statuses = append(statuses, user)
		if c.projectFile == "" {
			continue
		}
		if project := c.status(true); project.Path != user.Path && (project.Connected || project.Problem != "") {
			statuses = append(statuses, project)
		}
	}
	return statuses
}

func (c Client) status(project bool) Status {
	s := Status{Client: c.Name, Title: c.Title, Project: project, Found: c.Found()}
	var err error
	if s.Path, err = c.Path(project); err != nil {
		s.Problem, s.Fix = err.Error(), "set the variable or folder that it names"
		return s
	}
	e, err := c.readEntry(s.Path)
	if err != nil {
		s.Problem, s.Fix = err.Error(), "correct "+s.Path
		return s
	}
	if e == nil {
		return s
	}
	s.Connected, s.Command, s.Args, s.ConfigFile = true, e.Command, e.Args, e.configFile()
	_, err = exec.LookPath(e.Command)
	switch {
	case e.switchedOff():
		s.Problem, s.Fix = "the entry is switched off", "switch it on in "+s.Path
	case err != nil && !strings.Contains(e.Command, "${"): // only the client can expand a reference
		s.Problem, s.Fix = fmt.Sprintf("its command %q is missing or cannot be run", e.Command), commandFor("connect", c.Name, project)
	}
	return s
}

func (c Client) readEntry(path string) (*entry, error) {
	doc, _, err := c.load(path)
	if err != nil {
		return nil, err
	}
	return doc.entry()
}
