package extension

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"mcpops/backend/audit"
)

const defaultPageSize, maxPageSize = 100, 1000

func (s *Site) auditPage(c echo.Context) (page AuditPage, _ error) {
	limit, err := queryInt(c, "limit", defaultPageSize, 1, maxPageSize)
	if err != nil {
		return page, err
	}
	outcome := c.QueryParam("outcome")
	if outcome != "" && !slices.Contains(audit.Outcomes(), outcome) {
		return page, fail(http.StatusBadRequest, "outcome must be one of "+strings.Join(audit.Outcomes(), ", "))
	}
	entries, more, err := audit.In(s.source.State).Page(audit.Query{
		Filter: audit.Filter{Host: c.QueryParam("host"), Tool: c.QueryParam("tool"), Outcome: audit.Outcome(outcome)},
		Text:   c.QueryParam("text"), Before: c.QueryParam("before"), Limit: limit,
	})
	for _, e := range entries {
		page.Entries = append(page.Entries, AuditEntry{e.Key, e.Entry, string(e.Arguments)})
	}
	if more {
		page.Next = entries[len(entries)-1].Key
	}
	return page, err
}
