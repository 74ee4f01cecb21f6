package extension

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

func TestAPanicIsAFailureLikeAnyOther(t *testing.T) {
	// Without a source, the handler dereferences nil.
	site := &Site{Launch: Launch{Token: "t"}}
	request, response := httptest.NewRequest(http.MethodGet, "http://localhost/api/audit", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer t")
	site.routes().ServeHTTP(response, request)
	assert.Equal(t, response.Code, http.StatusInternalServerError)
	assert.Assert(t, cmp.Contains(response.Body.String(), `{"code":"internal","message":"a fault`))
}
