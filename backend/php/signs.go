package php

import (
	"path"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
)

// Labels that tell of a PHP project, beside Compose's.
const (
	ServiceLabel  = "service"
	DDEVSiteLabel = "com.ddev.site-name"
)

const (
	plainKind = "php-fpm"
	html      = "/var/www/html"
	wwwData   = "www-data"
)

// bySigns recognises a container by its settings.
func bySigns(c *engine.Container) App {
	if RuledOut(c.Image) {
		return App{}
	}
	if app := byFamily(c); app.Kind != "" {
		return app
	}
	repository, tag := splitImage(c.Image)
	official := func(evidence string) App { return App{"official", evidence, html, wwwData} }
	switch {
	// An env_file gives PHP_VERSION to every service of a project, but only the image sets PHP_INI_DIR.
	case variable(c, "PHP_VERSION") != "" && variable(c, "PHP_INI_DIR") != "":
		return official("variable PHP_VERSION")
	case servesOther(c):
		return App{}
	case repository == "php" || strings.Contains(tag, "fpm"):
		return official("image " + c.Image)
	case variable(c, "LARAVEL_SAIL") != "":
		return App{"sail", "variable LARAVEL_SAIL", html, "sail"}
	}
	if evidence := plainRule(c); evidence != "" {
		return App{Kind: plainKind, Evidence: evidence}
	}
	// People choose a version such as 8.3; an image records the exact one.
	if strings.Count(variable(c, "PHP_VERSION"), ".") == 2 {
		return official("variable PHP_VERSION")
	}
	return App{}
}

func byFamily(c *engine.Container) App {
	repository, _ := splitImage(c.Image)
	// A mirror or a registry's host may come first.
	repository = path.Base(path.Dir(repository)) + "/" + path.Base(repository)
	image, service := "image "+c.Image, c.Labels[compose.ServiceLabel]
	switch {
	case c.Labels[DDEVSiteLabel] != "" && service == "web":
		return App{"ddev", "label " + DDEVSiteLabel + ", service web", html, ""}
	case service == "workspace" && isLaradock(c):
		return App{"laradock", "service workspace", "/var/www", "laradock"}
	case service == "php-fpm" && isLaradock(c):
		return App{"laradock", "service php-fpm", "/var/www", wwwData}
	case repository == "serversideup/php":
		return App{"serversideup", image, html, wwwData}
	case repository == "bitnami/php-fpm", repository == "bitnamilegacy/php-fpm":
		return App{"bitnami", image, "/app", ""}
	case strings.HasPrefix(repository, "webdevops/php"):
		return App{"webdevops", image, "/app", "application"}
	case repository == "trafex/php-nginx":
		return App{"trafex", image, html, "nobody"}
	case repository == "dunglas/frankenphp":
		return App{"frankenphp", image, "/app", ""}
	case slices.ContainsFunc(c.Command[:min(len(c.Command), 2)], func(word string) bool { return path.Base(word) == "frankenphp" }):
		return App{"frankenphp", "command frankenphp", "/app", ""}
	}
	return App{}
}

// isLaradock tells Laradock's services from others that have their common names.
func isLaradock(c *engine.Container) bool {
	folder := c.Labels[compose.ProjectLabel+".working_dir"]
	return variable(c, "LARADOCK_PHP_VERSION") != "" || strings.Contains(strings.ToLower(c.Image+" "+c.Name+" "+folder), "laradock")
}

// plainRule looks for "php-fpm" in the service labels, the name and the image.
func plainRule(c *engine.Container) (evidence string) {
	// Compose puts the project's name before that of each container and built image, the database's too.
	own := func(name string) string {
		if project := c.Labels[compose.ProjectLabel]; project != "" {
			for _, separator := range []string{"-", "_"} {
				if rest, ok := strings.CutPrefix(name, project+separator); ok {
					return rest
				}
			}
		}
		return name
	}
	switch {
	case c.Labels[compose.ServiceLabel] == plainKind, c.Labels[ServiceLabel] == plainKind:
		return "service php-fpm"
	case strings.Contains(own(c.Image), plainKind):
		return "image " + c.Image
	case strings.Contains(strings.ToLower(own(c.Name)), plainKind):
		return "name has php-fpm"
	}
	return ""
}

// RuledOut reports whether an image is Docker's official one of a program that runs beside PHP, so that no sign counts.
func RuledOut(image string) bool {
	repository, _ := splitImage(image)
	return isOther(repository)
}

// servesOther reports whether a container is such a program by its image or its command, whoever built it.
func servesOther(c *engine.Container) bool {
	repository, _ := splitImage(c.Image)
	name := path.Base(repository)
	return isOther(name) || strings.HasSuffix(name, "exporter") ||
		slices.ContainsFunc(c.Command[:min(len(c.Command), 2)], func(word string) bool { return isOther(path.Base(word)) })
}

func isOther(name string) bool {
	switch name {
	case "mysql", "mysqld", "mysql-server", "mariadb", "mariadbd", "percona", "postgres", "postgresql", "mongo", "mongod", "mongodb",
		"redis", "redis-server", "valkey", "valkey-server", "memcached", "rabbitmq", "rabbitmq-server",
		"elasticsearch", "opensearch", "meilisearch", "minio", "mailhog", "mailpit",
		"nginx", "nginx-unprivileged", "httpd", "caddy", "traefik", "haproxy", "varnish",
		// These are written in PHP, but are nobody's project, and hold a database's password.
		"phpmyadmin", "adminer":
		return true
	}
	return false
}

// splitImage returns an image's repository as Docker prints it, and its tag.
func splitImage(image string) (repository, tag string) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return "", "" // An id has neither.
	}
	if tagged, ok := named.(reference.Tagged); ok {
		tag = tagged.Tag()
	}
	return reference.FamiliarName(named), tag
}

func variable(c *engine.Container, name string) string {
	for _, entry := range c.Env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
