package php

import (
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
)

func service(project, name string) map[string]string {
	return map[string]string{compose.ProjectLabel: project, compose.ServiceLabel: name}
}

func fpmTasks(master, worker int) []engine.Task {
	return []engine.Task{{UID: master, Command: "{php-fpm83} php-fpm: master process (/etc/php83/php-fpm.conf)"}, {UID: worker, Command: "php-fpm: pool www"}}
}

func TestFamilies(t *testing.T) {
	type box = engine.Container
	for _, test := range []struct {
		want  string
		c     box
		tasks []engine.Task
	}{
		{"official /var/www/html www-data", box{Image: "php:8.2-fpm"}, fpmTasks(0, 33)},
		{"official /srv 1000", box{Image: "wordpress:6-php8.3-fpm-alpine", WorkingDir: "/srv"}, fpmTasks(0, 1000)},
		{"official /var/www/html www-data", box{Image: "nextcloud:fpm"}, fpmTasks(100000, 100033)},
		{"official /var/www/html ", box{Image: "php:8.2-fpm"}, fpmTasks(0, 0)},
		{"official /var/www/html app:app", box{Image: "shop-app", User: "app:app", Env: []string{"PHP_VERSION=8.3.4"}}, nil},
		{"serversideup /var/www/html www-data", box{Image: "ghcr.io/serversideup/php:8.3-cli"}, nil},
		{"bitnami /app 1", box{Image: "bitnami/php-fpm"}, fpmTasks(0, 1)},
		{"webdevops /app application", box{Image: "webdevops/php-nginx:8.2", WorkingDir: "/"}, fpmTasks(0, 1000)},
		{"trafex /var/www/html nobody", box{Image: "trafex/php-nginx"}, nil},
		{"ddev /var/www/html 501:20", box{User: "501:20", Labels: map[string]string{DDEVSiteLabel: "a", compose.ServiceLabel: "web"}}, nil},
		{"laradock /var/www laradock", box{Image: "laradock-workspace", Labels: service("laradock", "workspace")}, nil},
		{"laradock /var/www www-data", box{Env: []string{"LARADOCK_PHP_VERSION=8.3"}, Labels: service("shop", "php-fpm")}, nil},
		{"sail /var/www/html sail", box{Image: "sail-8.3/app", Env: []string{"LARAVEL_SAIL=1"}}, nil},
		{"frankenphp /app ", box{Image: "dunglas/frankenphp:1"}, nil},
		{"php-fpm  ", box{Name: "shop-php-fpm-1", Labels: service("shop", "app")}, nil},
		{"php-fpm  82", box{Image: "alpine"}, fpmTasks(0, 82)},
	} {
		app := describe(&test.c, test.tasks)
		assert.Check(t, app.Kind+" "+app.Dir+" "+app.User == test.want && app.Evidence != "", "%+v, not %q", app, test.want)
	}
}

func TestNeighboursAreNotPHP(t *testing.T) {
	shared := []string{"PHP_VERSION=8.3.4", "LARAVEL_SAIL=1"}
	for _, c := range []engine.Container{
		{Name: "php-tools", Image: "busybox"},
		{Image: "mysql:8", Env: shared},
		{Image: "mysql/mysql-server:8.0", Env: shared},
		{Image: "shop-db", Command: []string{"docker-entrypoint.sh", "mysqld"}, Env: shared},
		{Image: "laradock-queue", Env: []string{"PHP_VERSION=8.3"}},
		{Name: "php-fpm-proxy", Image: "docker.io/library/nginx:1"},
		{Name: "php-fpm-demo-db-1", Image: "php-fpm-demo-db", Labels: service("php-fpm-demo", "db")},
		{Image: "hipages/php-fpm_exporter"},
		{Image: "fpm.example:5000/tool"},
		{Image: "phpmyadmin", Env: []string{"PHP_VERSION=8.2.1", "PHP_INI_DIR=/etc"}},
		{Image: "node", Labels: service("shop", "workspace")},
		{Image: "ddev/ddev-dbserver", Labels: map[string]string{DDEVSiteLabel: "a", compose.ServiceLabel: "db"}},
	} {
		app := describe(&c, []engine.Task{{Command: "grep php-fpm: master process (x)"}})
		assert.Check(t, app == App{}, "%s %s: %+v", c.Name, c.Image, app)
	}
}
