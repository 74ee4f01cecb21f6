package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/docker/cli/opts"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
)

// Object is a JSON object of the engine's, with every field that our types may not know.
type Object map[string]json.RawMessage

// Field decodes one field of an object. A missing one gives the zero value.
func Field[T any](o Object, key string) (value T) {
	_ = json.Unmarshal(o[key], &value) // The engine's own records have the types that its API gives.
	return value
}

// Set encodes one field.
func (o Object) Set(key string, value any) {
	o[key], _ = json.Marshal(value) //nolint:errchkjson // Strings, and what was decoded, encode.
}

// ImageRecord returns the engine's whole record of an image.
func (r *Reader) ImageRecord(ctx context.Context, id string) (Object, error) {
	return read(ctx, r, func(api *client.Client) (record Object, _ error) {
		var raw bytes.Buffer
		if _, err := api.ImageInspect(ctx, id, client.ImageInspectWithRawResponse(&raw)); err != nil {
			return nil, err
		}
		return record, json.Unmarshal(raw.Bytes(), &record)
	})
}

// CreateFrom creates a container from a request in the API's own form, and returns its id.
func (e *Engine) CreateFrom(ctx context.Context, name string, request Object) (id string, err error) {
	answer, err := e.post(ctx, "/containers/create?name="+url.QueryEscape(name), request)
	return Field[string](answer, "Id"), err
}

// CreatesInAllNetworks reports whether a container can be created in more than one network.
func (r *Reader) CreatesInAllNetworks(ctx context.Context) (bool, error) {
	return read(ctx, r, func(api *client.Client) (bool, error) {
		return versions.GreaterThanOrEqualTo(api.ClientVersion(), "1.44"), nil
	})
}

// Join connects a container to a network, with endpoint settings in the API's own form.
func (e *Engine) Join(ctx context.Context, id, network string, endpoint Object) error {
	request := Object{}
	request.Set("Container", id)
	request.Set("EndpointConfig", endpoint)
	_, err := e.post(ctx, "/networks/"+url.PathEscape(network)+"/connect", request)
	return err
}

// post goes round the Engine client, which sends only the fields that it knows.
func (e *Engine) post(ctx context.Context, path string, request Object) (answer Object, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	err = e.write(ctx, func(api *client.Client) error {
		address := e.link.route.url("/v" + api.ClientVersion() + path)
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return err
		}
		req.Header.Set("Content-Type", "application/json")
		resp, err := e.link.RoundTrip(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&answer)
		if resp.StatusCode >= http.StatusMultipleChoices {
			return errors.New(cmp.Or(Field[string](answer, "message"), resp.Status))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return answer, err
}

// Rename gives a container another name.
func (e *Engine) Rename(ctx context.Context, id, name string) error {
	return e.write(ctx, func(api *client.Client) error { return api.ContainerRename(ctx, id, name) })
}

// SetRestartPolicy takes a policy as [Container] gives it, such as "on-failure:3".
func (e *Engine) SetRestartPolicy(ctx context.Context, id, policy string) error {
	restart, err := opts.ParseRestartPolicy(policy)
	if err != nil {
		return err
	}
	return e.write(ctx, func(api *client.Client) error {
		_, err := api.ContainerUpdate(ctx, id, container.UpdateConfig{RestartPolicy: restart})
		return err
	})
}
