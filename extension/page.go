package extension

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"mime"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"
)

// NoPage says what to do about a binary without the page.
const NoPage = "this binary was built without the page; install Node 20.19 or later, and run `make install` again"

const pageFolder, indexFile = "dist/page", "dist/page/index.html"

//go:embed dist
var files embed.FS

// HasPage reports whether the page was built before this binary.
func HasPage() bool {
	_, err := fs.Stat(files, indexFile)
	return err == nil
}

// index gives the page a nonce for the styles that it makes as it runs.
func index(c echo.Context) error {
	html, err := files.ReadFile(indexFile)
	if err != nil {
		return fail(http.StatusNotFound, NoPage)
	}
	nonce := rand.Text()
	c.Response().Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+"'; "+
		"img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	return c.HTMLBlob(http.StatusOK, bytes.ReplaceAll(html, []byte("__CSP_NONCE__"), []byte(nonce)))
}

func asset(c echo.Context) error {
	name := pageFolder + c.Request().URL.Path
	if name == indexFile {
		return index(c)
	}
	data, err := files.ReadFile(name)
	if err != nil {
		return echo.ErrNotFound
	}
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), data)
}
