package clitest

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"github.com/rogpeppe/go-internal/testscript"
)

type serversKey struct{}

// A server remembers the requests that it gets.
type server struct {
	*httptest.Server
	mu      sync.Mutex
	dumps   []string
	counted int
}

func (s Suite) serverCommands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"serve": s.serve,
		"unserve": func(ts *testscript.TestScript, _ bool, args []string) {
			server, _ := named(ts, args, 0)
			server.CloseClientConnections()
			server.Close()
		},
		"requests": func(ts *testscript.TestScript, _ bool, args []string) {
			server, args := named(ts, args, 1)
			server.mu.Lock()
			defer server.mu.Unlock()
			fresh := server.dumps[server.counted:]
			if server.counted = len(server.dumps); strconv.Itoa(len(fresh)) != args[0] {
				ts.Fatalf("the server has had %d requests, want %s:\n%s", len(fresh), args[0], strings.Join(fresh, "\n"))
			}
		},
		"received": func(ts *testscript.TestScript, negated bool, args []string) {
			server, args := named(ts, args, 1)
			server.mu.Lock()
			defer server.mu.Unlock()
			if slices.ContainsFunc(server.dumps, regexp.MustCompile("(?m)"+args[0]).MatchString) == negated {
				ts.Fatalf("the server has had:\n%s", strings.Join(server.dumps, "\n"))
			}
		},
	}
}

// named returns the server that args start with if there are more than count of them, and else URL.
func named(ts *testscript.TestScript, args []string, count int) (*server, []string) {
	name := "URL"
	if len(args) > count {
		name, args = args[0], args[1:]
	}
	server := ts.Value(serversKey{}).(map[string]*server)[name]
	if server == nil || len(args) != count {
		ts.Fatalf("no server %s, or the wrong number of arguments", name)
	}
	return server, args
}

func (s Suite) serve(ts *testscript.TestScript, _ bool, args []string) {
	name, secure := "URL", false
	handler := httpbin.New().Handler()
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-as":
			i++
			name = args[i]
		case arg == "-tls":
			secure = true
		case s.Handlers[arg] != nil:
			handler = s.Handlers[arg]()
		default:
			handler = routes(ts, ts.ReadFile(arg), handler)
		}
	}
	started := &server{}
	started.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		started.mu.Lock()
		started.dumps = append(started.dumps, strings.ReplaceAll(string(dump), "\r\n", "\n"))
		started.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	started.Config.ErrorLog = log.New(io.Discard, "", 0)
	if started.EnableHTTP2 = secure; secure {
		started.StartTLS()
		ts.Check(os.WriteFile(ts.MkAbs("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: started.Certificate().Raw}), 0o600))
	} else {
		started.Start()
	}
	ts.Defer(func() { started.CloseClientConnections(); started.Close() })
	ts.Value(serversKey{}).(map[string]*server)[name] = started
	ts.Setenv(name, started.URL)
	ts.Setenv(name+"_HOST", started.Listener.Addr().String())
}

// routes serves the answers in a file, and leaves other requests to next, which
// is go-httpbin. With -tls, the server's certificate is written to ca.pem.
//
//	> GET /job 200
//	X-Header: value
//
//	{"state": "queued", "token": "${TOKEN}", "next": "${SELF}/page/2"}
//
// The content type is JSON unless given. A request that has several answers gets
// them in turn, and then the last again. ${NAME} is the script's variable at the
// time of the serve command, and ${SELF} the server's address. A body in
// backquotes is a Go string literal. The status "drop" closes the connection,
// and "hang" never answers.
func routes(ts *testscript.TestScript, text string, next http.Handler) http.Handler {
	type answer struct{ status, headers, body string }
	answers := map[string][]answer{}
	text = regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(text, func(name string) string {
		if name == "${SELF}" {
			return name
		}
		return ts.Getenv(name[2 : len(name)-1])
	})
	for _, block := range strings.Split("\n"+text, "\n> ")[1:] {
		head, body, _ := strings.Cut(block+"\n", "\n\n")
		start, headers, _ := strings.Cut(head, "\n")
		words := strings.Fields(start)
		if body = strings.TrimRight(body, "\n"); strings.HasPrefix(body, "`") {
			var err error
			body, err = strconv.Unquote(`"` + strings.Trim(body, "`") + `"`)
			ts.Check(err)
		}
		key := words[0] + " " + words[1]
		answers[key] = append(answers[key], answer{words[2], headers, body})
	}
	var mu sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		key := r.Method + " " + r.RequestURI
		if answers[key] == nil {
			key = r.Method + " " + r.URL.Path
		}
		waiting := answers[key]
		if len(waiting) > 1 {
			answers[key] = waiting[1:]
		}
		mu.Unlock()
		if waiting == nil {
			next.ServeHTTP(w, r)
			return
		}
		a, self := waiting[0], strings.NewReplacer("${SELF}", "http://"+r.Host).Replace
		switch a.status {
		case "hang":
			<-r.Context().Done()
			return
		case "drop":
			panic(http.ErrAbortHandler)
		}
		for line := range strings.Lines(self(a.headers)) {
			name, value, _ := strings.Cut(line, ":")
			w.Header().Add(name, strings.TrimSpace(value))
		}
		if w.Header()["Content-Type"] == nil {
			w.Header().Set("Content-Type", "application/json")
		}
		status, _ := strconv.Atoi(a.status)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, self(a.body)) // the client may have gone
	})
}
