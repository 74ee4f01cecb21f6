package install

import (
	"hash/crc32"
	"io"
	"os"
)

// Current reports whether the installed plugin is the same build as the running binary.
func Current(dockerConfigDir string) bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	if sameFile(self, Path(dockerConfigDir)) {
		return true
	}
	ours, errOurs := checksum(self)
	theirs, errTheirs := checksum(Path(dockerConfigDir))
	return errOurs == nil && errTheirs == nil && ours == theirs
}

func checksum(path string) (uint32, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, f)
	return sum.Sum32(), err
}
