package logs

import (
	"context"
	"errors"
)

func Read(ctx context.Context, sources []Source, q Query) (string, error) {
	return "", errors.ErrUnsupported
}
