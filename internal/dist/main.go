// Dist builds the release archives and their SHA256SUMS. The same commit and Go
// release give the same bytes. Run it from the module's folder:
//
//	go run ./internal/dist FOLDER OS/ARCH...
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: dist FOLDER OS/ARCH...")
	}
	out, sums := os.Args[1], ""
	check(os.MkdirAll(out, 0o777))
	for _, platform := range os.Args[2:] {
		name, archive := release(platform)
		check(os.WriteFile(filepath.Join(out, name), archive, 0o666))
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	check(os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums), 0o666))
}

// release returns a platform's archive, which holds one folder.
func release(platform string) (name string, archive []byte) {
	goos, goarch, _ := strings.Cut(platform, "/")
	program := "reprise"
	if goos == "windows" {
		program += ".exe"
	}
	dir := must(os.MkdirTemp("", "reprise-dist"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, program)
	goFor(platform, "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/reprise")

	// The name has the version that the binary will print.
	version := strings.NewReplacer("(devel)", "dev").Replace(must(buildinfo.ReadFile(path)).Main.Version)
	name = fmt.Sprintf("reprise_%s_%s_%s", strings.TrimPrefix(version, "v"), goos, goarch)
	fixed := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	files := fstest.MapFS{
		name:                  {Mode: os.ModeDir | 0o755, ModTime: fixed},
		name + "/" + program:  {Mode: 0o755, ModTime: fixed, Data: must(os.ReadFile(path))},
		name + "/LICENSE":     {Mode: 0o644, ModTime: fixed, Data: must(os.ReadFile("LICENSE"))},
		name + "/README.md":   {Mode: 0o644, ModTime: fixed, Data: must(os.ReadFile("README.md"))},
		name + "/NOTICES.txt": {Mode: 0o644, ModTime: fixed, Data: notices(platform)},
	}
	var packed bytes.Buffer
	if goos == "windows" {
		w := zip.NewWriter(&packed)
		check(errors.Join(w.AddFS(files), w.Close()))
		return name + ".zip", packed.Bytes()
	}
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	check(errors.Join(w.AddFS(files), w.Close(), compressor.Close()))
	return name + ".tar.gz", packed.Bytes()
}

// notices returns the licences of Go and of each linked package: those in its
// own folder, and in the folders above it in its module.
func notices(platform string) []byte {
	text := []byte("reprise is built with the following software.\n")
	seen := map[string]bool{}
	add := func(dir, title string) {
		for _, entry := range must(os.ReadDir(dir)) {
			kind, extension, _ := strings.Cut(strings.ToUpper(entry.Name()), ".")
			path := filepath.Join(dir, entry.Name())
			for _, start := range []string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS", "ATTRIB"} {
				if strings.HasPrefix(kind, start) && extension != "GO" && !entry.IsDir() {
					if !seen[path] {
						text = fmt.Appendf(text, "\n======== %s/%s\n\n%s", title, entry.Name(), must(os.ReadFile(path)))
					}
					seen[path], seen[title] = true, true
				}
			}
		}
	}
	add(strings.TrimSpace(goFor(platform, "env", "GOROOT")), "go")
	const format = "{{if and .Module (not .Module.Main)}}{{.Dir}}\t{{.Module.Dir}}\t{{.Module.Path}}\n{{end}}"
	for line := range strings.Lines(goFor(platform, "list", "-deps", "-f", format, "./cmd/reprise")) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		root, module := fields[1], fields[2]
		for dir := fields[0]; len(dir) >= len(root); dir = filepath.Dir(dir) {
			add(dir, module+filepath.ToSlash(dir[len(root):]))
		}
		if !seen[module] || !seen["go"] {
			log.Fatalf("found no licence for %s, or for Go", module)
		}
	}
	return text
}

// goFor runs the go command for a platform, with its oldest processors in mind.
func goFor(platform string, args ...string) string {
	goos, goarch, _ := strings.Cut(platform, "/")
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0")
	command.Stderr = os.Stderr
	return string(must(command.Output()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
