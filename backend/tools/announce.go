package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/hosted"
)

// watchInterval is how soon a change of policy is announced. It holds from the next call regardless.
const watchInterval = 300 * time.Millisecond

// current returns what is on offer now. While the config is invalid, that is what it last was.
func (s *server) current() offer {
	set, err := s.gate.Hosts()
	if err != nil {
		return s.offer
	}
	s.shells.Enforce(set)
	now := offerOf(set)
	if s.serves(hostedToolset) {
		now.hosted = s.hub.Offer()
	}
	return now
}

// refresh is current, and announces what has changed.
func (s *server) refresh() offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, now := s.offer, s.current()
	s.offer = now
	changed := func(kind hosted.Kind) bool {
		return was.hosted != now.hosted && !slices.EqualFunc(was.listed(kind), now.listed(kind), func(a, b hosted.Entry) bool {
			return bytes.Equal(a.Definition, b.Definition)
		})
	}
	// Adding something is how the SDK is made to notify. Its own lists are never sent.
	if !reflect.DeepEqual(was.own(), now.own()) || was.crowded() != now.crowded() || changed(hosted.Tools) {
		s.mcp.AddTool(&mcp.Tool{Name: "changed", InputSchema: schema{Type: "object"}}, nil)
	}
	if changed(hosted.Prompts) || s.offersPrompts(was) != s.offersPrompts(now) {
		s.mcp.AddPrompt(&mcp.Prompt{Name: "changed"}, nil)
	}
	if changed(hosted.Resources) || changed(hosted.Templates) {
		s.mcp.AddResource(&mcp.Resource{URI: "hosted:changed"}, nil)
	}
	return now
}

// own leaves only what decides how our own tools are listed.
func (o offer) own() offer {
	o.hosted = nil
	return o
}

func (s *server) watch(ctx context.Context) {
	for {
		if s.serves(hostedToolset) {
			s.hub.Tend()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
			s.refresh()
		}
	}
}

// fill puts what is on offer into the SDK's answer to a request for a list.
func (s *server) fill(result mcp.Result, stateless bool) (mcp.Result, error) {
	switch list := result.(type) {
	case *mcp.ListToolsResult:
		o := s.refresh()
		list.Tools = s.listing(o)
		return withEntries(list, hosted.Tools, o, stateless)
	case *mcp.ListPromptsResult:
		o := s.refresh()
		list.Prompts = s.promptListing(o)
		return withEntries(list, hosted.Prompts, o, stateless)
	case *mcp.ListResourcesResult:
		list.Resources = []*mcp.Resource{}
		return withEntries(list, hosted.Resources, s.refresh(), stateless)
	case *mcp.ListResourceTemplatesResult:
		return withEntries(list, hosted.Templates, s.refresh(), stateless)
	}
	return result, nil
}

func withEntries(list mcp.Result, kind hosted.Kind, o offer, stateless bool) (mcp.Result, error) {
	entries := o.listed(kind)
	if len(entries) == 0 {
		return list, nil
	}
	out := &rawResult{}
	data, err := json.Marshal(list)
	if err == nil {
		err = json.Unmarshal(data, &out.fields)
	}
	if err != nil {
		return nil, err
	}
	var items [][]byte
	if own := bytes.Trim(out.fields[string(kind)], "[]"); len(own) > 0 {
		items = append(items, own)
	}
	for _, e := range entries {
		items = append(items, e.Definition)
	}
	out.fields[string(kind)] = slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	if stateless {
		out.fields["resultType"] = []byte(`"complete"`)
	}
	return out, nil
}
