package harness

// PHPFPM has PHP-FPM, the PHP CLI, bash and dash, and no ps or kill program. Its pool runs as
// www-data, who owns /var/www/html. Give a [Spec] the Cmd php-fpm to have the master as PID 1.
var PHPFPM = &Image{Public: "php:8.2-fpm", Script: "php.sh", Changes: []string{
	"ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin PHP_VERSION=8.2 PHP_INI_DIR=/usr/local/etc/php",
	"WORKDIR /var/www/html",
	`CMD ["php-fpm"]`,
}}
