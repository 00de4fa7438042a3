// Package project relates file paths to a project's root.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Getwd returns the working directory without symbolic links. The shell's name
// for it may have some, and then has other parents than those that ".." opens.
func Getwd() (string, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return resolve(cwd), nil
}

// RealPath returns an absolute path without symbolic links. If path does not
// resolve, it returns it as far as it could, with the error.
func RealPath(path string) (string, error) {
	// filepath.Abs would apply ".." before the links in the working directory.
	if strings.HasPrefix(filepath.Clean(path), "..") {
		path = filepath.Join(resolve("."), path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute), err
}

func resolve(path string) string {
	resolved, _ := RealPath(path) // a file that is yet to be made has a name too
	return resolved
}

// Contains reports whether path is inside dir once symbolic links are followed.
func Contains(dir, path string) bool {
	relative, err := filepath.Rel(resolve(dir), resolve(path))
	return err == nil && filepath.IsLocal(relative)
}

// A Namer gives files the names by which a cassette knows them. It is safe for concurrent use.
type Namer struct {
	root, cwd string
	folders   sync.Map
}

// NewNamer returns a Namer for the project at root.
func NewNamer(root string) *Namer { return &Namer{root: resolve(root), cwd: resolve(".")} }

// Name returns path from the root, with slashes.
func (n *Namer) Name(path string) string {
	dir, base := filepath.Split(path)
	folder, known := n.folders.Load(dir)
	if !known {
		folder, _ = n.folders.LoadOrStore(dir, from(n.root, resolve(dir)))
	}
	return filepath.ToSlash(filepath.Join(folder.(string), base))
}

// Path is the reverse of Name: it returns a path from the working directory.
func (n *Namer) Path(name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return path
	}
	return from(n.cwd, filepath.Join(n.root, path))
}

// from returns path relative to dir, unless they are on different drives.
func from(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		return relative
	}
	return path
}

// Reason strips the operation and the path from a file's error.
func Reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
