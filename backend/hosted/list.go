package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// maxEntries bounds each list of a server.
const maxEntries = 2000

// catalog asks for all of the server's lists.
func (c *client) catalog(key, settings string) (*catalog, error) {
	ctx, cancel := context.WithTimeoutCause(c.life, answerWait, fmt.Errorf("no answer in %v", answerWait))
	defer cancel()
	about, has := objectOf(c.masker.JSON(c.about["serverInfo"])), objectOf(c.about["capabilities"])
	has.dropNulls()
	var (
		group errgroup.Group
		lists [4][]Entry
	)
	group.Go(func() (err error) {
		// Some servers have tools and do not say so.
		if lists[0], err = c.list(ctx, Tools, "tools/list"); err != nil && (has["tools"] != nil || len(has) == 0) {
			return fmt.Errorf("listing its tools: %w", err)
		}
		return nil
	})
	for i, other := range []struct {
		kind               Kind
		capability, method string
	}{
		{Prompts, "prompts", "prompts/list"},
		{Resources, "resources", "resources/list"},
		{Templates, "resources", "resources/templates/list"},
	} {
		if has[other.capability] != nil {
			group.Go(func() (err error) {
				// The tools are of use without these.
				if lists[i+1], err = c.list(ctx, other.kind, other.method); err != nil {
					c.log(other.method + ": " + err.Error())
				}
				return nil
			})
		}
	}
	err := cmp.Or(group.Wait(), context.Cause(c.life))
	return &catalog{
		Key: key, Settings: settings, Server: about.text("name"), Version: about.text("version"),
		HasResources: has["resources"] != nil, Entries: slices.Concat(lists[:]...),
	}, err
}

// list reads every page of one list.
func (c *client) list(ctx context.Context, kind Kind, method string) ([]Entry, error) {
	var items []json.RawMessage
	params, size := object{}, 0
	for pages := 1; ; pages++ {
		raw, err := c.send(ctx, method, nil, Caller{}, params)
		if err != nil {
			return nil, err
		}
		result := objectOf(raw)
		var page []json.RawMessage
		if err := json.Unmarshal(c.masker.JSON(result[string(kind)]), &page); err != nil {
			return nil, fmt.Errorf("the answer has no list of %s", kind)
		}
		items, size = append(items, page...), size+len(raw)
		if len(items) > maxEntries || pages > maxEntries || size > maxMessageBytes {
			return nil, fmt.Errorf("a list has at most %d entries and %d MB", maxEntries, maxMessageBytes>>20)
		}
		if result.text("nextCursor") == "" {
			return entriesOf(c.name, kind, items), nil
		}
		params["cursor"] = result["nextCursor"]
	}
}
