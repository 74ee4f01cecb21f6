package extension

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

// briefLife is for a code that other users may see among the browser's arguments.
const briefLife = 2 * time.Minute

// guard runs before routing, so that without the token not even a route's existence shows.
func (s *Site) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, header := c.Request(), c.Response().Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		if !isLoopback(r.Host) {
			return fail(http.StatusForbidden, "the Host header is not a loopback address; use "+s.URL)
		}
		if !strings.HasPrefix(r.URL.Path+"/", "/api/") {
			return next(c)
		}
		// Desktop's origin is not documented. Nothing here is ambient, so an origin without the token gains nothing.
		header.Set("Access-Control-Allow-Origin", "*")
		if r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != "" {
			header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
			header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
			header.Set("Access-Control-Allow-Private-Network", "true")
			header.Set("Access-Control-Max-Age", "7200")
			return c.NoContent(http.StatusNoContent)
		}
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Token)) != 1 {
			header.Set("WWW-Authenticate", "Bearer")
			return fail(http.StatusUnauthorized, "the token is missing, or from another launch; run docker mcpops ui again")
		}
		return next(c)
	}
}

// isLoopback keeps out a site whose name has been made to resolve to this machine.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// codes holds the hand-offs that are still good.
type codes struct{ sync.Map }

func (c *codes) add() string {
	code := rand.Text()
	c.Store(code, true)
	return code
}

// Link returns an address that opens the page once.
func (s *Site) Link() string { return s.URL + "/#code=" + s.codes.add() }

// BriefLink is a [Site.Link] that also expires, for a command line.
func (s *Site) BriefLink() string {
	code := s.codes.add()
	time.AfterFunc(briefLife, func() { s.codes.Delete(code) })
	return s.URL + "/#code=" + code
}

func (s *Site) handoff(_ echo.Context, in Handoff) (Grant, error) {
	if _, good := s.codes.LoadAndDelete(in.Code); !good {
		return Grant{}, fail(http.StatusUnauthorized, "this link has been used, or has expired; run docker mcpops ui again")
	}
	return Grant{Token: s.Token}, nil
}
