package assistant

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// maxFileSize is far above the several megabytes that ~/.claude.json grows to.
const maxFileSize = 64 << 20

var errChanged = errors.New("another program changed it meanwhile; try again")

// readFile takes a missing file for an empty one.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("larger than the limit of %d MB", maxFileSize>>20)
	}
	return os.ReadFile(path)
}

// replaceFile swaps the content old for data in one step, keeping mode, owner and links to the file.
func replaceFile(path string, old, data []byte) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, copyPermissions(path, temp), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	// A running assistant writes its file too, and takes no lock that we could share.
	if now, err := readFile(path); err != nil || !bytes.Equal(now, old) {
		return errChanged
	}
	return os.Rename(temp.Name(), path)
}

// copyPermissions leaves a new file private, since such files come to hold tokens.
func copyPermissions(path string, to *os.File) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Perm()&0o200 == 0:
		return errors.New("the file is read-only")
	}
	return errors.Join(copyOwner(info, to), to.Chmod(info.Mode().Perm()))
}

// followLinks returns the file that a path stands for. A link to nothing is
// refused: replacing it would cut the file off from the user's dotfiles.
func followLinks(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if target, err := os.Readlink(path); err == nil {
		return "", fmt.Errorf("it links to %s, which does not exist", target)
	}
	return path, nil
}
