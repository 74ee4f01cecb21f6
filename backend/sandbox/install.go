package sandbox

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/redact"
)

const (
	packageFolder = "/opt/mcp"
	// packageUser is node, in Node's images.
	packageUser  = "1000:1000"
	installLimit = 15 * time.Minute
)

// installation is a package on its way into an image. Its exported fields are the request to install.cjs.
type installation struct {
	npmPackage
	Registry string   `json:"registry"`
	CA       string   `json:"ca"`
	Proxies  []string `json:"proxies"`

	at place
	// base is the id of the image to install on.
	base string
	// ref is the name to give the result, and old the image that has that name now, if any.
	ref      string
	old      engine.Image
	progress func(string)
}

// installReport is a line from install.cjs.
type installReport struct {
	Done                            bool
	Version, Error                  string
	Fetched, NeedsNode, PrefersNode int
}

// install runs npm in a container that has none of the server's settings, and saves that as an image.
func (r *Runtime) install(ctx context.Context, job installation) (Image, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, installLimit, errors.New("npm did not finish in 15 minutes"))
	defer cancel()
	at := job.at
	job.Registry, job.Proxies = at.config.NPM.Registry, r.proxies(at)
	if path, _ := at.config.Resolve(at.config.NPM.CA); path != "" { // It was checked when the file was read.
		ca, err := os.ReadFile(path)
		if err != nil {
			return Image{}, fmt.Errorf("npm.ca: %w", err)
		}
		job.CA = string(ca)
	}

	job.progress("installing " + job.Name + "@" + job.Version)
	c := engine.Confined{
		Image: job.base, User: packageUser, Entrypoint: []string{"node", packageFolder + "/install.cjs"},
		Stdin: true, Labels: map[string]string{}, Limits: engine.Limits{Memory: 4 << 30, PIDs: 1024},
	}
	r.owner.brand(&c, "install")
	installer, err := r.launch(ctx, at, c, func(id string) error { return at.Extract(ctx, id, "/", installerArchive()) })
	if err != nil {
		return Image{}, err
	}
	defer func() { _, _ = r.release(at.Engine, installer.name), installer.Close() }()
	report, err := job.run(ctx, installer)
	if err != nil {
		return Image{}, err
	}
	return r.save(ctx, job, installer.id, report)
}

// save makes an image of the container that has installed a package, unless the old one holds the same.
func (r *Runtime) save(ctx context.Context, job installation, container string, report installReport) (Image, error) {
	labels := map[string]string{
		PackageLabel: job.Name + "@" + report.Version, BaseLabel: job.base, nodeLabel: strconv.Itoa(report.PrefersNode),
		ownerLabel: "", processLabel: "",
	}
	if report.Version == "" {
		labels[PackageLabel] = ""
	}
	if mirror, err := url.Parse(job.Registry); err == nil {
		labels[registryLabel] = mirror.Host
	}
	if job.old.Labels[PackageLabel] == labels[PackageLabel] && job.old.Labels[BaseLabel] == job.base {
		return newImage(job.old.ID, job.old.Labels), nil
	}
	// The record comes first, so that a crash leaves no image that we do not know of.
	built := builtImage{Owner: r.owner.id, Host: job.at.host.Name, Ref: job.ref}
	if err := r.owner.record(built); err != nil {
		return Image{}, err
	}
	id, err := job.at.Commit(ctx, container, job.ref, []string{packageFolder + "/server"}, labels)
	if err == nil && job.old.ID != "" {
		// The old image has lost its name. If a container still uses it, a later sweep removes it.
		built.Ref = job.old.ID
		if err = r.owner.record(built); err == nil {
			_, _ = r.removeImage(ctx, built)
		}
	}
	return newImage(id, labels), err
}

// run sends the request, and waits for the answer.
func (job installation) run(ctx context.Context, installer attached) (report installReport, _ error) {
	ctx, stop := job.at.Watch(ctx)
	defer stop()
	var stderr tail
	answers, stdout := io.Pipe()
	defer answers.Close()
	defer context.AfterFunc(ctx, func() { stdout.CloseWithError(context.Cause(ctx)) })()
	go func() {
		// It is masked before it is cut, which could leave half of a proxy's password.
		masked := redact.New().With(redact.Secrets(job.Proxies, nil, nil)...).Writer(&stderr)
		err := installer.Copy(stdout, masked)
		_ = masked.Close()
		stdout.CloseWithError(err)
	}()
	_ = json.NewEncoder(installer).Encode(job) // If it has ended, its output says why.

	lines := bufio.NewScanner(answers)
	for told := -1; (!report.Done || report.Error != "") && lines.Scan(); {
		if json.Unmarshal(lines.Bytes(), &report) == nil && !report.Done && report.Fetched != told {
			told = report.Fetched
			job.progress(fmt.Sprintf("installing %s: %d downloads so far", job.Name, report.Fetched))
		}
	}
	said := stderr.quote()
	switch {
	case lines.Err() != nil:
		return report, lines.Err()
	case !report.Done:
		return report, fmt.Errorf("the install ended early; a package needs an image with Node 16 or later and npm, such as --image node:22-slim%s", said)
	case report.Error != "" && strings.Contains(said, "certificate"):
		return report, errors.New("npm does not trust the registry; give your company's CA as npm.ca in the config file" + said)
	case report.Error != "":
		return report, errors.New(report.Error + said)
	case report.NeedsNode > 0:
		return report, errors.New("it needs a newer Node: " + nodeAdvice(report.NeedsNode))
	}
	return report, nil
}

// nodeAdvice names the first long-term release, which are the even ones, that will do.
func nodeAdvice(major int) string { return fmt.Sprintf("use --image node:%d-slim", major+major%2) }

// installerArchive holds the script, in a folder that any user can write to.
func installerArchive() io.Reader {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive) // Writing to memory does not fail.
	_ = w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: packageFolder[1:], Mode: 0o777})
	_ = w.WriteHeader(&tar.Header{Name: packageFolder[1:] + "/install.cjs", Mode: 0o644, Size: int64(len(installScript))})
	_, _ = io.WriteString(w, installScript)
	_ = w.Close()
	return &archive
}
