package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/distribution/reference"
)

// LocalImage is [Reader.Image] for a name that nobody has checked. It returns the zero image if the engine has none.
func (r *Reader) LocalImage(ctx context.Context, ref string) (Image, error) {
	if _, err := reference.ParseAnyReference(ref); err != nil {
		return Image{}, fmt.Errorf("%.200q cannot name an image: %w", ref, err)
	}
	image, err := r.Image(ctx, ref)
	if IsNotFound(err) {
		return Image{}, nil
	}
	return image, err
}

// Repository returns an image's name as Docker prints it, without tag or digest. For an id it returns "".
func Repository(ref string) string {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil || strings.HasPrefix(ref, "sha256:") {
		return ""
	}
	return reference.FamiliarName(named)
}
