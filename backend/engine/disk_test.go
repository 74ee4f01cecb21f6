package engine

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"gotest.tools/v3/assert"
)

func TestDiskUsageOfTheContainerdStore(t *testing.T) {
	var measured atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Api-Version", "1.51")
		switch {
		case strings.HasSuffix(r.URL.Path, "/images/json"):
			_, _ = io.WriteString(w, `[{"Id": "app", "Manifests": [{"Size": {"Content": 40}}]}, {"Id": "alone", "Manifests": [{"Size": {"Content": 5}}]}]`)
		case !strings.HasSuffix(r.URL.Path, "/system/df"):
		case measured.Add(1) == 1:
			http.Error(w, "NotFound: snapshot b5b99e9d does not exist: not found", http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, `{"Images": [{"Id": "app", "Size": 147, "SharedSize": 100, "Descriptor": {}}, {"Id": "alone", "Size": 20, "Descriptor": {}}]}`)
		}
	}))
	defer server.Close()
	var pool Pool
	defer pool.Close()
	e, err := pool.Get(Endpoint{URL: "tcp://" + server.Listener.Addr().String()})
	assert.NilError(t, err)

	usage, err := e.DiskUsage(t.Context())
	assert.NilError(t, err, "a removal in the meantime is no reason to fail")
	assert.DeepEqual(t, convert(usage.Images, StoredImage.Own), []int64{7, 20})
}
