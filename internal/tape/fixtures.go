package tape

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/textfile"
)

// This file reads and writes the fixtures of the mcp-replay library:
// DIR/<method with / as _>/<hash>.json.

// A fixture is such a file, read as a line.
type fixture struct {
	path     string
	line     []byte
	recorded time.Time
}

// OpenWithFixtures is Open for the cassette of that name, followed by the fixtures
// in its folder. Either may be absent. A fixture's entry has no Number.
func OpenWithFixtures(name string) (*Index, error) {
	x, err := Open(Path(name))
	if Path(name) == name || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return x, err
	}
	paths := FixturePaths(name)
	if len(paths) == 0 {
		return x, err
	}
	if x == nil {
		x = &Index{Path: Path(name)}
	}
	group := &Group{}
	x.Groups, x.fixtures = append(x.Groups, group), map[int32]fixture{}
	for _, path := range paths {
		line, recorded, err := readFixture(path)
		if err != nil {
			x.Close()
			return nil, &exchange.Error{Code: exchange.CodeUnreadable, Message: fmt.Sprintf("%s: broken fixture: %v", path, project.Reason(err))}
		}
		position := int32(len(x.Entries))
		x.fixtures[position], group.Entries = fixture{path, line.Encode(), recorded}, append(group.Entries, position)
		x.Entries = append(x.Entries, Entry{Key: Key(line.Method, line.URL), Group: group, Status: int16(line.Status), Searched: line.Searched != nil})
	}
	return x, nil
}

// Place returns the file and the line number of an entry.
func (x *Index) Place(position int32) (file string, line int) {
	if f, ok := x.fixtures[position]; ok {
		return f.path, 1
	}
	return x.Path, int(x.Entries[position].Number)
}

// IsFixture reports whether an entry is a fixture, and no line of the cassette file.
func (x *Index) IsFixture(position int32) bool {
	_, found := x.fixtures[position]
	return found
}

// FixturePaths lists the fixtures in dir. It follows no link below dir.
func FixturePaths(dir string) (paths []string) {
	folders, _ := os.ReadDir(dir) // what cannot be listed holds none
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, file := range files {
			hash, isJSON := strings.CutSuffix(file.Name(), ".json")
			if isJSON && file.Type().IsRegular() && len(hash) == 64 && strings.Trim(hash, "0123456789abcdef") == "" {
				paths = append(paths, filepath.Join(dir, folder.Name(), file.Name()))
			}
		}
	}
	return paths
}

func readFixture(path string) (_ *Line, recorded time.Time, err error) {
	text, err := textfile.Read(path, textfile.MaxRecorded)
	if err != nil {
		return nil, recorded, err
	}
	value, err := jsonv.Parse(text)
	if errors.Is(err, jsonv.ErrTooDeep) {
		return nil, recorded, fmt.Errorf("it is %w", jsonv.ErrTooDeep)
	} else if err != nil {
		return nil, recorded, errNotJSON
	}
	file, _ := value.(*jsonv.Object)
	named, _ := file.Get("method")
	params, _ := file.Get("params")
	value, _ = file.Get("response")
	response, _ := value.(*jsonv.Object)
	answer, answered := response.Get("result")
	failure, _ := response.Get("error")
	if failure != nil {
		answer = failure
	}
	method, _ := named.(string)
	if method == "" || !answered && failure == nil {
		return nil, recorded, errors.New(`it needs a "method", and a "response" with a "result" or an "error"`)
	}
	request := exchange.MCPRequest("", method, params)
	request.URL = request.HashedURL()
	l := &Line{V: Version, Kind: exchange.KindMCP, Request: &Request{}}
	// An export keeps its masks, which stand for whatever a client has there.
	l.fill(exchange.Sealed{Request: request, Answer: exchange.MCPAnswer(answer, failure != nil), Searched: maskNames(request.Body)})
	stamp, _ := file.Get("recordedAt")
	recorded, _ = time.Parse(time.RFC3339, jsonv.Text(stamp)) // nothing depends on it
	return l, recorded, nil
}

// Fixture returns an MCP line as a fixture: its path below the folder, and its content.
func (l *Line) Fixture(now time.Time) (path string, data []byte, err error) {
	_, method := exchange.MCPTarget(l.URL)
	folder := strings.ReplaceAll(method, "/", "_")
	answer, failed, err := l.Answer().MCPValue()
	if err != nil || !filepath.IsLocal(folder) || folder == "." || strings.ContainsAny(folder, "\\\x00") {
		return "", nil, errors.New("its method cannot name a folder, or its answer is not JSON")
	}
	params, _ := jsonv.Parse(l.Asked().Body)
	hashed := &jsonv.Object{Members: []jsonv.Member{{Key: "method", Value: method}, {Key: "params", Value: asJavaScript(params)}}}
	hash := exchange.Hash(jsonv.Append(nil, hashed))

	outcome := jsonv.Member{Key: "result", Value: answer}
	if failed {
		outcome.Key = "error"
	}
	file := &jsonv.Object{Members: []jsonv.Member{{Key: "method", Value: method}, {Key: "paramsHash", Value: hash}}}
	if params != nil {
		file.Set("params", params)
	}
	file.Set("response", &jsonv.Object{Members: []jsonv.Member{{Key: "jsonrpc", Value: "2.0"}, {Key: "id", Value: jsonv.Int(1)}, outcome}})
	file.Set("recordedAt", now.UTC().Format("2006-01-02T15:04:05.000Z"))
	return filepath.Join(folder, hash+".json"), []byte(jsonv.Indent(file) + "\n"), nil
}

// ReplaceFixture writes l in place of the fixture at a position. Since a name is a
// hash of the params, it changes with them; a fixture that has the new name stays.
func (x *Index) ReplaceFixture(position int32, l *Line) error {
	old := x.fixtures[position]
	was, err := x.Line(position)
	if err != nil {
		return err
	}
	name, data, err := l.Fixture(old.recorded)
	if err != nil {
		return &LineError{old.path, 1, err}
	}
	err = jsonl.File{Path: old.path}.Rewrite(func(_ io.Reader, w io.Writer) (bool, error) {
		_, err := w.Write(data)
		return true, err
	})
	path := filepath.Join(filepath.Dir(old.path), filepath.Base(name))
	if err == nil && path != old.path && l.Asked().Body != was.Asked().Body {
		if _, absent := os.Stat(path); absent != nil {
			err = os.Rename(old.path, path)
		} else {
			err = os.Remove(old.path)
		}
	}
	if err != nil {
		return Unwritable(old.path, err)
	}
	return nil
}

// DropFields scrubs an MCP line of the members of those names, and reports whether it had any.
func (l *Line) DropFields(fields []string, masker *masking.Masker) bool {
	if l.Method != exchange.MethodMCP || len(fields) == 0 {
		return false
	}
	request, answer := l.Asked(), l.Answer()
	changed := false
	if params, err := jsonv.Parse(request.Body); err == nil {
		if kept := exchange.KeptParams(params, fields, masker); !jsonv.Equal(kept, exchange.KeptParams(params, nil, nil)) {
			request.Body, changed = exchange.MCPRequest("", "", kept).Body, true
		}
	}
	if value, failed, err := answer.MCPValue(); err == nil {
		if kept := exchange.KeptAnswer(value, failed, fields, masker).Text; kept != exchange.MCPAnswer(value, failed).Text {
			answer.Text, changed = kept, true
		}
	}
	if changed {
		request.URL = request.HashedURL()
		l.fill(exchange.Sealed{Request: request, Answer: answer, Searched: l.Searched})
	}
	return changed
}

// asJavaScript returns v with its numbers as JSON.stringify writes them, which is what the library hashes.
func asJavaScript(v any) any {
	switch v := v.(type) {
	case jsonv.Number:
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return jsonv.Number(encode(f + 0)) // the sum has no negative zero
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = asJavaScript(item)
		}
		return items
	case *jsonv.Object:
		object := &jsonv.Object{}
		for _, m := range v.Members {
			object.Members = append(object.Members, jsonv.Member{Key: m.Key, Value: asJavaScript(m.Value)})
		}
		return object
	}
	return v
}

func maskNames(text string) (names []string) {
	for _, span := range masktext.Find(text) {
		names = append(names, span.Name)
	}
	return names
}
