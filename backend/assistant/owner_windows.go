package assistant

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do: a new file inherits its folder's access list.
func copyOwner(fs.FileInfo, *os.File) error { return nil }
