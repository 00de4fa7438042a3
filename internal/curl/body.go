package curl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/draft"
)

var partKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;\s*(type|filename|headers|encoder)=`) })

// lostQuotes matches what a shell leaves of "{"a":"b"}". The masker would find no name in it.
var lostQuotes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\[?\s*\{\s*[\w-]+\s*:[^"']*$`) })

func (t *transfer) applyToBody(s setting) error {
	text, separator := s.value, "&"
	switch s.name {
	case "--form", "--form-string":
		return t.part(s)
	case "--upload-file":
		if t.upload = true; text == "." {
			text = "-"
		}
		return t.dataFrom(s.name, text)
	case "--url-query":
		field, isEncoded := strings.CutPrefix(text, "+")
		var err error
		if !isEncoded {
			field, err = t.encodeField(s)
		}
		t.query = append(t.query, field)
		return err
	case "--data-urlencode":
		var err error
		if text, err = t.encodeField(s); err != nil {
			return err
		}
	case "--json":
		separator = ""
		t.setDefault("Content-Type", "application/json")
		t.setDefault("Accept", "application/json")
		fallthrough
	case "--data", "--data-ascii", "--data-binary":
		if file, fromFile := strings.CutPrefix(text, "@"); fromFile {
			return t.dataFrom(s.name, file)
		}
	case "--data-raw":
	default:
		return nil
	}
	if t.data != nil {
		text = separator + text
	}
	t.data = append(t.data, text)
	return nil
}

// dataFrom takes the body from a file, or for "-" from the here-document.
func (t *transfer) dataFrom(option, file string) error {
	dropsBreaks := option == "--data" || option == "--data-ascii"
	switch {
	case t.File != "" || t.data != nil:
		return fmt.Errorf("%s with a file must be the only data", option)
	case file == "" || file == "-" && t.stdin == nil:
		return fmt.Errorf("%s needs the name of a file, or a here-document", option)
	case file == "-" && dropsBreaks:
		t.data, t.stdin = []string{strings.ReplaceAll(*t.stdin, "\n", "")}, nil
	case file == "-":
		t.data, t.stdin = []string{*t.stdin}, nil
	case dropsBreaks:
		t.warn(option + " takes the line breaks out of a file, and the flow sends them")
		fallthrough
	default:
		t.File = file
	}
	return nil
}

// encodeField reads "name=text", "=text" or "text".
func (t *transfer) encodeField(s setting) (string, error) {
	name, text, hasName := strings.Cut(s.value, "=")
	switch {
	case !hasName && strings.Contains(name, "@"):
		return "", fmt.Errorf("a flow cannot encode a file, as %s does with @; write the text out", s.name)
	case !hasName || name == "":
		return t.flow.Encode(name + text), nil
	}
	return name + "=" + t.flow.Encode(text), nil
}

// part reads "name=text" or "name=@file", with ";type=" and ";filename=" after it.
func (t *transfer) part(s setting) error {
	name, text, hasValue := strings.Cut(s.value, "=")
	part := draft.Part{Name: name, Value: text}
	if !hasValue || name == "" {
		return fmt.Errorf("%s needs NAME=VALUE", s.name)
	} else if s.name == "--form-string" {
		t.Parts = append(t.Parts, part)
		return nil
	}
	text, isFile := strings.CutPrefix(text, "@")
	if !isFile && (strings.HasPrefix(text, "<") || strings.HasPrefix(text, "(")) {
		return errors.New("a flow cannot do what --form does with < or (; use --form-string for text, or @ for a file")
	}
	part.Value, text = formWord(text)
	for text != "" {
		key := partKey().FindStringSubmatch(text)
		switch {
		case key == nil || !strings.HasPrefix(text, key[0]):
			return errors.New("curl cuts a value of --form at a semicolon; use --form-string for text")
		case key[1] == "filename":
			part.Filename, text = formWord(text[len(key[0]):])
		case key[1] == "type":
			text = text[len(key[0]):]
			end := append(partKey().FindStringIndex(text), len(text))[0]
			part.ContentType, text = text[:end], text[end:]
		default:
			return fmt.Errorf("a flow cannot do what --form does with ;%s=", key[1])
		}
	}
	if isFile {
		if part.File, part.Value = part.Value, ""; part.File == "" || part.File == "-" {
			return errors.New("--form needs the name of a file after @")
		}
		part.ContentType = cmp.Or(part.ContentType, typeOfFile(cmp.Or(part.Filename, part.File)))
	}
	t.Parts = append(t.Parts, part)
	return nil
}

// formWord cuts a word of --form, which is in quotes or ends at a semicolon.
func formWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	for i := 1; strings.HasPrefix(text, `"`) && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(text[1:i]), strings.TrimSpace(text[i+1:])
		}
	}
	word, _, _ = strings.Cut(text, ";")
	return strings.TrimRight(word, " \t"), text[len(word):]
}

// typeOfFile knows the extensions that curl does. Package mime would ask this machine.
func typeOfFile(name string) string {
	return map[string]string{
		".gif": "image/gif", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".svg": "image/svg+xml",
		".txt": "text/plain", ".htm": "text/html", ".html": "text/html", ".pdf": "application/pdf", ".xml": "application/xml",
	}[strings.ToLower(path.Ext(name))]
}

// finishBody returns the method that the options imply.
func (t *transfer) finishBody() (method string, err error) {
	hasData := t.data != nil || t.File != ""
	switch {
	case t.File != "" && t.data != nil:
		return "", errors.New("a file must be the only data")
	case t.Parts != nil && (hasData || t.get || t.head):
		return "", errors.New("--form cannot go with --data, --json, --upload-file, --get or --head")
	case t.Parts != nil:
		return "POST", t.fitParts()
	case t.get && t.File != "":
		return "", errors.New("a flow cannot put a file in the query, as --get does")
	case t.get && hasData:
		if t.query != nil {
			t.warn("--url-query is left out, as curl does when --get has data")
		}
		t.query = []string{strings.Join(t.data, "")}
	case t.head && hasData:
		return "", errors.New("--head cannot go with data")
	case t.hasLostQuotes():
		return "", errors.New(`the shell takes the quotes out of this JSON body; put it in single quotes, or in cmd write \" for each quote`)
	case hasData:
		if t.data != nil {
			t.Body = strings.Join(t.data, "")
		}
		if t.upload {
			return "PUT", nil
		}
		if _, isJSON := t.defaults.Get("Content-Type"); !isJSON {
			t.setDefault("Content-Type", draft.FormType)
		}
		return "POST", nil
	}
	if t.head {
		return "HEAD", nil
	}
	return "GET", nil
}

func (t *transfer) hasLostQuotes() bool {
	given, _ := t.Headers.Get("Content-Type")
	return (given == "" || strings.Contains(strings.ToLower(given), "json")) && lostQuotes().MatchString(strings.Join(t.data, ""))
}

func (t *transfer) fitParts() error {
	if given, _ := t.Headers.Get("Content-Type"); given != "" && !strings.HasPrefix(strings.ToLower(given), "multipart/form-data") {
		t.warn("the Content-Type header is left out: --form is sent as multipart/form-data")
	}
	if !hasFile(t.Parts) {
		return nil
	}
	for i, part := range t.Parts {
		if part.File == "" && part.Filename+part.ContentType != "" {
			t.Parts[i].Filename, t.Parts[i].ContentType = "", ""
			t.warn("the ;type= or ;filename= of a text in --form is left out: beside a file, only a file can have them")
		}
	}
	if !t.flow.FitsMultipart(t.Parts) {
		return errors.New("beside a file, each --form needs a name of its own that is written out")
	}
	return nil
}

func hasFile(parts []draft.Part) bool {
	return slices.ContainsFunc(parts, func(part draft.Part) bool { return part.File != "" })
}

// readBrowserParts takes apart a multipart body that is written out. One that does not parse stays text.
func (t *transfer) readBrowserParts() {
	text, _ := t.Body.(string)
	contentType, _ := t.Headers.Get("Content-Type")
	kind, parameters, _ := mime.ParseMediaType(contentType)
	if kind != "multipart/form-data" {
		return
	}
	var parts []draft.Part
	for reader := multipart.NewReader(strings.NewReader(text), parameters["boundary"]); ; {
		next, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // one that wraps it means a body that is cut short
			break
		} else if err != nil {
			return
		}
		content, err := io.ReadAll(next)
		part := draft.Part{Name: next.FormName(), Value: string(content), Filename: next.FileName(), ContentType: next.Header.Get("Content-Type")}
		next.Header.Del("Content-Type")
		noFileChosen := strings.HasSuffix(next.Header.Get("Content-Disposition"), `filename=""`)
		if err != nil || part.Name == "" || len(next.Header) > 1 || noFileChosen {
			return
		}
		if part.Filename != "" && part.Value == "" {
			part.File, part.Filename = part.Filename, ""
		}
		parts = append(parts, part)
	}
	switch {
	case hasFile(parts) && !t.flow.FitsMultipart(parts):
		t.warn("the browser did not copy the content of the files that it uploaded, so they are sent empty")
	case hasFile(parts):
		t.warn("the browser did not copy the content of the files that it uploaded; put them beside the flow")
		fallthrough
	case parts != nil:
		t.Body, t.Parts = nil, parts
	}
}
