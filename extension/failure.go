package extension

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/labstack/echo/v4"

	"mcpops/backend/jsonc"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
	"mcpops/backend/servers"
)

func fail(status int, message string) error { return echo.NewHTTPError(status, message) }

func notFound(cause error) error { return fail(http.StatusNotFound, cause.Error()) }

// classify returns the status and the body for any error.
func classify(err error) (int, *Failure) {
	status, code, message := http.StatusUnprocessableEntity, codeFailed, err.Error()
	_, refused := errors.AsType[*policy.RefusalError](err)
	_, inFile := errors.AsType[*jsonc.Error](err)
	_, unloadable := errors.AsType[configError](err)
	switch direct, isDirect := errors.AsType[*echo.HTTPError](err); {
	case isDirect:
		status, code, message = direct.Code, codeOf(direct.Code), fmt.Sprint(direct.Message)
	case inFile, unloadable:
		status, code = http.StatusConflict, codeConfig
	case refused:
		status, code = http.StatusForbidden, codeRefused
	case errors.Is(err, servers.ErrNotFound):
		status, code = http.StatusNotFound, codeNotFound
	case errors.Is(err, servers.ErrExists):
		status, code = http.StatusConflict, codeExists
	}
	return status, &Failure{Code: code, Message: plain.Text(message)}
}

// configError is why the hosts cannot be loaded.
type configError struct{ error }

func codeOf(status int) FailureCode {
	switch status {
	case http.StatusUnauthorized:
		return codeUnauthorized
	case http.StatusForbidden:
		return codeRefused
	case http.StatusNotFound:
		return codeNotFound
	case http.StatusInternalServerError:
		return codeInternal
	default:
		return codeInvalid
	}
}

func writeFailure(err error, c echo.Context) {
	if !c.Response().Committed {
		_ = c.JSON(classify(err)) // It fails only if the page has gone.
	}
}

func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if fault := recover(); fault != nil {
				slog.Error("a request panicked", "route", c.Path(), "fault", fault, "stack", string(debug.Stack()))
				err = fail(http.StatusInternalServerError, "a fault in MCP Ops ended this request; its standard error has the details")
			}
		}()
		return next(c)
	}
}
