package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/project"
)

const maxFileBytes = 100 << 20

// A sentFile is a file in a request's body.
type sentFile struct {
	path string // where it was found
	data []byte
}

// readFile returns a file that a flow sends. Its name is from the working
// directory, as in klaus, or else from the flow's folder or the root. It must
// be inside the root or the working directory.
func (x *execution) readFile(name, flowFile string) (sentFile, error) {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = append(candidates, filepath.Join(filepath.Dir(flowFile), name), filepath.Join(x.Root, name))
	}
	i := slices.IndexFunc(candidates, func(path string) bool { _, err := os.Stat(path); return err == nil })
	if i < 0 {
		return sentFile{}, &fault{code: codeFile, message: fmt.Sprintf("there is no file %s in the working directory, beside the flow or at the project's root", name)}
	}
	if !project.Contains(x.Root, candidates[i]) && !project.Contains(".", candidates[i]) {
		return sentFile{}, &fault{code: guard.CodePath, message: fmt.Sprintf("the file %s is outside the project, so it is not sent", name)}
	}
	data, err := readRegular(candidates[i])
	if err != nil {
		return sentFile{}, &fault{code: codeFile, message: fmt.Sprintf("cannot read the file %s: %v", name, project.Reason(err))}
	}
	return sentFile{candidates[i], data}, nil
}

func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return content.Read(file, "", info.Size(), maxFileBytes)
}
