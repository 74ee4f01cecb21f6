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

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/redact"
)

// PackageLabel marks an image that holds an installed package, as NAME@VERSION. A hosted server
// may need such an image though no container uses it.
const PackageLabel = "mcpops.package"

const (
	baseLabel     = "mcpops.base"     // the id of the image that the package was installed on
	registryLabel = "mcpops.registry" // the mirror that it came from
	nodeLabel     = "mcpops.node"     // a newer Node that one of its dependencies asks for

	packageFolder = "/opt/mcp"
	// packageUser is node, in Node's images.
	packageUser  = "1000:1000"
	installLimit = 15 * time.Minute
)

// Image is what a server runs from.
type Image struct {
	// ID changes whenever the image or the installed package does.
	ID string
	// Package is NAME@VERSION, if an npm package was installed.
	Package string

	prefersNode int
}

func newImage(id string, labels map[string]string) Image {
	major, _ := strconv.Atoi(labels[nodeLabel])
	return Image{ID: id, Package: labels[PackageLabel], prefersNode: major}
}

// Prepare pulls a server's image and installs its package, if the host lacks them. With pull, it
// looks for newer ones. Progress, which may be nil, gets short lines.
func (r *Runtime) Prepare(ctx context.Context, spec Spec, pull bool, progress func(string)) (Image, error) {
	at, err := r.place(spec.Host)
	if err != nil {
		return Image{}, err
	}
	return r.prepare(ctx, at, spec.Server, pull, progress)
}

func (r *Runtime) puller(at place, progress func(string)) images.Puller {
	if progress == nil {
		progress = func(string) {}
	}
	return images.Puller{Engine: at.Engine, Login: r.source.Login, Progress: progress}
}

func (r *Runtime) prepare(ctx context.Context, at place, s config.Server, pull bool, progress func(string)) (Image, error) {
	puller := r.puller(at, progress)
	if pull {
		if _, err := puller.Pull(ctx, s.Image); err != nil {
			return Image{}, err
		}
	}
	p, isPackage := findPackage(s)
	if !isPackage {
		image, err := puller.Ensure(ctx, s.Image)
		return Image{ID: image.ID}, err
	}

	// No registry has this name, and it is never pulled.
	ref := "localhost/mcpops-npm:" + digest(s.Image, p.Name, p.Version, p.OrProgram, at.config.NPM.Registry)
	old, err := at.Image(ctx, ref)
	if err == nil && !pull || err != nil && !engine.IsNotFound(err) {
		return newImage(old.ID, old.Labels), err
	}
	if err := r.owner.enter(at.host.Name); err != nil {
		return Image{}, err
	}
	turn, err := r.owner.await(ctx, "install", at.host.Name, ref)
	if err != nil {
		return Image{}, err
	}
	defer turn.Release()
	if old, err = at.Image(ctx, ref); err == nil && !pull {
		return newImage(old.ID, old.Labels), nil
	}
	base, err := puller.Ensure(ctx, s.Image)
	if err != nil {
		return Image{}, err
	}
	image, err := r.install(ctx, installation{at: at, npmPackage: p, base: base.ID, ref: ref, old: old, progress: puller.Progress})
	if err != nil {
		return Image{}, fmt.Errorf("cannot install %s@%s: %w", p.Name, p.Version, err)
	}
	return image, nil
}

// installation is a package on its way into an image. Its exported fields are the request to install.cjs.
type installation struct {
	npmPackage
	Registry string   `json:"registry"`
	CA       string   `json:"ca"`
	Proxies  []string `json:"proxies"`

	at        place
	base, ref string
	old       engine.Image
	progress  func(string)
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
	r.owner.claim(&c, "install")
	installer, err := r.launch(ctx, at, c, func(id string) error { return at.Extract(ctx, id, "/", installerArchive()) })
	if err != nil {
		return Image{}, err
	}
	defer func() { _, _ = r.release(at.Engine, installer.name), installer.Close() }()
	report, err := job.run(ctx, installer)
	if err != nil {
		return Image{}, err
	}

	labels := map[string]string{
		PackageLabel: job.Name + "@" + report.Version, baseLabel: job.base, nodeLabel: strconv.Itoa(report.PrefersNode),
		ownerLabel: "", processLabel: "",
	}
	if report.Version == "" {
		labels[PackageLabel] = ""
	}
	if mirror, err := url.Parse(job.Registry); err == nil {
		labels[registryLabel] = mirror.Host
	}
	if job.old.Labels[PackageLabel] == labels[PackageLabel] && job.old.Labels[baseLabel] == job.base {
		return newImage(job.old.ID, job.old.Labels), nil
	}
	id, err := at.Commit(ctx, installer.id, job.ref, []string{packageFolder + "/server"}, labels)
	if err == nil && job.old.ID != "" {
		_ = at.RemoveImage(ctx, job.old.ID) // It stays if a container uses it.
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
	go func() { stdout.CloseWithError(installer.Copy(stdout, &stderr)) }()
	_ = json.NewEncoder(installer).Encode(job) // If it has ended, its output says why.

	lines := bufio.NewScanner(answers)
	for (!report.Done || report.Error != "") && lines.Scan() {
		if json.Unmarshal(lines.Bytes(), &report) == nil && !report.Done {
			job.progress(fmt.Sprintf("installing %s: %d downloads so far", job.Name, report.Fetched))
		}
	}
	said := redact.New().With(redact.Secrets(job.Proxies, nil, nil)...).Text(stderr.quote())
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
