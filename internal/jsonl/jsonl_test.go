package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const linesPerWriter = 200

// TestMain lets the test binary stand in for a second program.
func TestMain(m *testing.M) {
	role := os.Getenv("JSONL_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	if err := play(role, File{Path: os.Getenv("JSONL_PATH")}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(role string, f File) error {
	if role == "stall" {
		return f.Rewrite(func(io.Reader, io.Writer) (bool, error) {
			fmt.Println("rewriting")
			_, err := io.ReadAll(os.Stdin)
			return false, err
		})
	}
	for i := range linesPerWriter {
		err := f.Append(fmt.Appendf(nil, "{\"writer\":%q,\"n\":%d,\"pad\":%q}\n", role, i, strings.Repeat("x", 5000)))
		if err == nil && i%50 == 0 {
			err = f.Rewrite(copyAll)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func process(role string, f File) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "JSONL_ROLE="+role, "JSONL_PATH="+f.Path)
	cmd.Stderr = os.Stderr
	return cmd
}

func copyAll(old io.Reader, w io.Writer) (bool, error) {
	_, err := io.Copy(w, old)
	return true, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t testing.TB, content string) File {
	f := File{Path: filepath.Join(t.TempDir(), "tape.jsonl")}
	must(t, os.WriteFile(f.Path, []byte(content), 0o600))
	return f
}

// wantAlone checks the file's content, and that nothing lies beside it.
func wantAlone(t *testing.T, f File, want string) {
	t.Helper()
	got, err := os.ReadFile(f.Path)
	must(t, err)
	if string(got) != want {
		t.Errorf("file holds %.200q, want %.200q", got, want)
	}
	if entries, _ := os.ReadDir(filepath.Dir(f.Path)); len(entries) != 1 {
		t.Errorf("folder holds %v", entries)
	}
}

func wantMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != want {
		t.Errorf("mode is %v, want %v", info.Mode().Perm(), want)
	}
}

func TestPrepare(t *testing.T) {
	f := File{Path: filepath.Join(t.TempDir(), "a", "b", "tape.jsonl")}
	must(t, f.Prepare())
	wantMode(t, f.Path, 0o600)
	must(t, f.Append([]byte("1")))
	must(t, f.Prepare())
	wantAlone(t, f, "1\n")

	for _, path := range []string{filepath.Dir(f.Path), filepath.Join(f.Path, "below.jsonl")} {
		if (File{Path: path}).Prepare() == nil {
			t.Errorf("%s counts as writable", path)
		}
	}
}

func TestAppend(t *testing.T) {
	long := `"` + strings.Repeat("x", 200_000)
	for name, test := range map[string]struct {
		old, kept string
		warnings  int
	}{
		"empty":          {"", "", 0},
		"whole":          {"{}\n", "{}\n", 0},
		"no newline":     {"{}\n[1]", "{}\n[1]\n", 0},
		"BOM":            {bom + "{}", bom + "{}\n", 0},
		"long and whole": {"{}\n" + long + `"`, "{}\n" + long + "\"\n", 0},
		"torn":           {"{}\n{\"a\":", "{}\n", 1},
		"only torn":      {"{", "", 1},
		"long and torn":  {"{}\n{" + long, "{}\n", 1},
		"bare CR":        {"{}\r{}\r", "{}\r{}\r\n", 0},
		"not JSON":       {"notes", "notes\n", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f, warnings := fileWith(t, test.old), 0
			f.Warn = func(string) { warnings++ }
			must(t, f.Append([]byte("7\n8\n")))
			wantAlone(t, f, test.kept+"7\n8\n")
			if warnings != test.warnings {
				t.Errorf("%d warnings, want %d", warnings, test.warnings)
			}
		})
	}
}

func TestRewrite(t *testing.T) {
	for name, test := range map[string]struct {
		changed bool
		err     error
		want    string
	}{
		"changed":   {true, nil, "2\n"},
		"unchanged": {false, nil, "1\n"},
		"failed":    {true, io.ErrNoProgress, "1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := fileWith(t, "1\n")
			must(t, os.Chmod(f.Path, 0o664))
			err := f.Rewrite(func(_ io.Reader, w io.Writer) (bool, error) {
				fmt.Fprintln(w, 2)
				return test.changed, test.err
			})
			if !errors.Is(err, test.err) {
				t.Errorf("error is %v, want %v", err, test.err)
			}
			wantAlone(t, f, test.want)
			wantMode(t, f.Path, 0o664)
		})
	}
}

func TestRewriteFollowsLink(t *testing.T) {
	target := fileWith(t, "1\n")
	link := File{Path: filepath.Join(t.TempDir(), "link.jsonl")}
	if err := os.Symlink(target.Path, link.Path); err != nil {
		t.Skip(err)
	}
	must(t, link.Rewrite(copyAll))
	must(t, link.Append([]byte("2\n")))
	wantAlone(t, target, "1\n2\n")
}

func TestKilledRewriteLeavesNothing(t *testing.T) {
	f := fileWith(t, "1\n")
	cmd := process("stall", f)
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, errors.Join(err, cmd.Process.Kill()))
	_ = cmd.Wait()
	_, err = os.Stat(tempPath(f.Path))
	must(t, err)

	must(t, f.Append([]byte("2\n")))
	wantAlone(t, f, "1\n2\n")
}

func TestProcessesLoseNoLine(t *testing.T) {
	f := fileWith(t, "")
	writers := []string{"a", "b", "c", "d"}
	var cmds []*exec.Cmd
	for _, writer := range writers {
		cmd := process(writer, f)
		must(t, cmd.Start())
		cmds = append(cmds, cmd)
	}
	for _, cmd := range cmds {
		must(t, cmd.Wait())
	}
	content, err := os.ReadFile(f.Path)
	must(t, err)
	next := map[string]int{}
	for text := range bytes.Lines(content) {
		var line struct {
			Writer string
			N      int
		}
		must(t, json.Unmarshal(text, &line))
		if line.N != next[line.Writer] {
			t.Fatalf("line %d of %s stands where %d should", line.N, line.Writer, next[line.Writer])
		}
		next[line.Writer]++
	}
	for _, writer := range writers {
		if next[writer] != linesPerWriter {
			t.Errorf("%s has %d lines", writer, next[writer])
		}
	}
}

func TestScanNumbersLines(t *testing.T) {
	long := strings.Repeat("x", 3*bufferSize)
	var got []string
	_, err := Scan(strings.NewReader(bom+"a\r\n\n \t\r\n"+long+"\nb\n"+long+"c"), func(line Line) error {
		got = append(got, fmt.Sprintf("%d %s %t", line.Number, strings.Replace(string(line.Text), long, "long", 1), line.Terminated))
		return nil
	})
	must(t, err)
	if want := []string{"1 a true", "4 long true", "5 b true", "6 longc false"}; !slices.Equal(got, want) {
		t.Errorf("got %.40q, want %q", got, want)
	}

	visits := 0
	_, err = Scan(strings.NewReader("a\nb\n"), func(Line) error { visits++; return io.ErrNoProgress })
	if !errors.Is(err, io.ErrNoProgress) || visits != 1 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}

func TestTorn(t *testing.T) {
	for tail, want := range map[string]bool{
		`{"a":`: true, "{\"a\":\x00\x00": true, "{\"a\":\n": false, `{"a":1}`: false, "{\"a\":1}\r{\"a\":2}\r": false, "<<<<<<<": false,
	} {
		_, err := Scan(strings.NewReader(tail), func(line Line) error {
			if line.Torn() != want {
				t.Errorf("%q: torn is not %t", tail, want)
			}
			return nil
		})
		must(t, err)
	}
}

func BenchmarkAppend(b *testing.B) {
	f, line := fileWith(b, ""), []byte(`"`+strings.Repeat("x", 1000)+"\"\n")
	for b.Loop() {
		must(b, f.Append(line))
	}
}
