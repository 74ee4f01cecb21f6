package jsonc

import "github.com/tailscale/hujson"

// item is a member of an object or an element of a list, which are edited alike.
type item struct {
	// first is a member's name, or the element itself.
	first, value *hujson.Value
	hasComma     bool
}

func itemsOf(parent *hujson.Value) []item {
	var items []item
	switch v := parent.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			items = append(items, item{first: &v.Members[i].Name, value: &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			items = append(items, item{first: &v.Elements[i], value: &v.Elements[i]})
		}
	}
	for i := range items {
		// hujson marks a trailing comma by an AfterExtra that is not nil.
		items[i].hasComma = i < len(items)-1 || items[i].value.AfterExtra != nil
	}
	return items
}

// closingExtra returns the blanks and comments before the closing bracket of an object or a list.
func closingExtra(parent *hujson.Value) hujson.Extra {
	if object, isObject := parent.Value.(*hujson.Object); isObject {
		return object.AfterExtra
	}
	return parent.Value.(*hujson.Array).AfterExtra
}

// hasComments reports whether there are any between the elements of a list.
func hasComments(list *hujson.Value) bool {
	for _, it := range itemsOf(list) {
		if !it.value.BeforeExtra.IsStandard() || !it.value.AfterExtra.IsStandard() {
			return true
		}
	}
	return !closingExtra(list).IsStandard()
}
