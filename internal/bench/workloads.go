package main

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// item is an answer of about 1 KB. It echoes a header, so that a secret comes back.
const item = `{"id":%s,"name":"item %[1]s","seen":%q,"price":19.5,"inStock":true,"tags":["alpha","beta","gamma"],` +
	`"owner":{"id":42,"login":"ann","email":"ann@example.com","createdAt":"2031-05-04T09:08:07.006Z"},"lines":[` +
	`{"sku":"A-100","title":"A sturdy oak table","quantity":1,"unitPrice":240.0},{"sku":"B-200","title":"Four matching chairs","quantity":4,"unitPrice":55.25},` +
	`{"sku":"C-300","title":"A linen tablecloth","quantity":2,"unitPrice":18.75}],"description":"%[3]s"}`

func startServer() *httptest.Server {
	description := strings.Repeat("Plain words fill the rest of this answer. ", 13)
	mux := http.NewServeMux()
	mux.HandleFunc("/items/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, item, r.PathValue("id"), r.Header.Get("X-Note"), description)
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"token":%q}`, rand.Text())
	})
	mux.HandleFunc("/megabytes/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		n, _ := strconv.Atoi(r.PathValue("n"))
		fmt.Fprint(w, `{"items":[`)
		for i := range n * 1000 {
			fmt.Fprintf(w, item+",", strconv.Itoa(i), "", description)
		}
		fmt.Fprint(w, `{}],"last":true}`)
	})
	return httptest.NewServer(mux)
}

const step = `  - name: step %d
    request:
      method: GET
      url: %s/items/%d
%s    capture:
      id: $.id
    assert:
      status: 200
      body:
        - {path: $.id, equals: %[3]d}
        - {path: $.owner.login, equals: ann}
`

const loginFlow = `name: login
steps:
  - name: login
    request: {method: POST, url: "%s/login?user={{user}}", body: {password: "{{password}}"}}
    capture: {token: $.token}
  - name: get
    request: {method: GET, url: "%[1]s/items/{{user}}", headers: {Authorization: "Bearer {{token}}"}}
    assert: {status: 200}
`

const bodyFlow = `name: body
steps:
  - name: get
    request: {method: GET, url: "%s/megabytes/%d"}
    capture: {id: "$.items[0].id"}
    assert: {status: 200, body: [{path: $.last, equals: true}, {path: "$.items[1].id", equals: 1}]}
`

func secretsEnv() (env []string) {
	for i := range 200 {
		env = append(env, fmt.Sprintf("SECRET_%d=s%d-%x", i, i, uint64(i+1)*0x9E3779B97F4A7C15))
	}
	return env
}

func (b *bench) create(name string, fill func(io.Writer)) {
	path := filepath.Join(b.dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	file, createErr := os.Create(path)
	if b.err = cmp.Or(b.err, err, createErr); createErr != nil {
		return
	}
	w := bufio.NewWriter(file)
	fill(w)
	b.err = cmp.Or(b.err, w.Flush(), file.Close())
}

func (b *bench) write(name, text string) { b.create(name, func(w io.Writer) { fmt.Fprint(w, text) }) }

// flows writes a folder of flows. If there are secrets, each step sends one and gets it back.
func (b *bench) flows(folder string, flows, steps, secrets int) {
	for f := range flows {
		b.create(fmt.Sprintf("%s/f%04d.yaml", folder, f), func(w io.Writer) {
			fmt.Fprintf(w, "name: flow %d\nsteps:\n", f)
			for s := range steps {
				id, headers := f*steps+s, ""
				if secrets > 0 {
					headers = fmt.Sprintf("      headers: {X-Note: \"{{env.SECRET_%d}}\"}\n", id%secrets)
				}
				fmt.Fprintf(w, step, s, b.url, id, headers)
			}
		})
	}
}

// curl returns the command that fetches the URLs of those flows, on one connection.
func (b *bench) curl(flows, steps int) command {
	return command{"curl", "--silent", "--show-error", "--fail", fmt.Sprintf("%s/items/[0-%d]", b.url, flows*steps-1)}
}

func (b *bench) record(folder, cassette string) {
	os.RemoveAll(filepath.Join(b.dir, cassette))
	b.run(b.reprise(folder, "--record", cassette))
}

// pad copies a cassette, after as many lines of other flows as make it that long.
func (b *bench) pad(from, to string, lines int) {
	recorded, err := os.ReadFile(filepath.Join(b.dir, from, "cassette.jsonl"))
	if b.err = cmp.Or(b.err, err); err != nil {
		return
	}
	first, _, _ := strings.Cut(string(recorded), "\n")
	first = strings.Replace(first, strings.Repeat("Plain words fill the rest of this answer. ", 8), "", 1) // to 1 KB a line
	pattern := strings.NewReplacer("/items/0", "/other/%d", "suite/f0000", "other/f%d", "step 0", "step %d").Replace(first) + "\n"
	b.create(to+"/cassette.jsonl", func(w io.Writer) {
		for i := range lines - strings.Count(string(recorded), "\n") {
			fmt.Fprintf(w, pattern, i, i/10, i%10)
		}
		_, _ = w.Write(recorded) // Flush reports a failure
	})
}

func (b *bench) rows(name string, count int) {
	b.create(name, func(w io.Writer) {
		fmt.Fprintln(w, "user,password")
		for i := range count {
			fmt.Fprintf(w, "%d,pw%06d\n", i, i)
		}
	})
}
