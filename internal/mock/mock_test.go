package mock

import (
	"fmt"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/reply"
	"github.com/reprise/reprise/internal/tape"
)

func write(t *testing.T, path string, bodies ...string) {
	var lines strings.Builder
	for _, body := range bodies {
		fmt.Fprintf(&lines, `{"v":1,"method":"GET","url":"https://a.test/x?token=***token***","status":200,"headers":{},"bodyText":%q}`+"\n", body)
	}
	if os.WriteFile(path+".new", []byte(lines.String()), 0o600) != nil || os.Rename(path+".new", path) != nil {
		t.Fatal("cannot write", path)
	}
}

func serving(t *testing.T, rules []string, bodies ...string) *Server {
	path := tape.Path(t.TempDir())
	write(t, path, bodies...)
	s, err := Open(Options{Path: path, Replay: model.Replay{Match: rules}, OnFault: func(err error) { t.Error(err) }, Tell: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func get(s *Server, token, bearer string) string {
	w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/x?token="+token, nil)
	r.Header.Set("Authorization", "Bearer "+bearer)
	s.ServeHTTP(w, r)
	return w.Body.String()
}

func TestCredentialsDoNotPileUpAndTheSequenceGoesOn(t *testing.T) {
	s := serving(t, []string{"sequence"}, "first", "last")
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before, want := heap(), "first"
	for i := range 3000 {
		if got := get(s, "x", fmt.Sprintf("%d-%04000d", i, i)); got != want {
			t.Fatalf("request %d got %q, want %q", i, got, want)
		}
		want = "last"
	}
	if grown := heap() - before; grown > 16<<20 {
		t.Errorf("the heap grew by %d MiB over 12 MB of credentials", grown>>20)
	}
}

func TestCacheIsBounded(t *testing.T) {
	var c cache
	body := make([]byte, 1<<20)
	for i := range 100 {
		asked := request{target: fmt.Sprint(i)}
		for range admitEvery {
			c.put(asked, &reply.Reply{Body: body})
		}
		if c.get(asked) == nil {
			t.Fatalf("reply %d is not there", i)
		}
	}
	if len(c.replies) != 31 {
		t.Errorf("the cache holds %d replies of 1 MiB, want 31", len(c.replies))
	}
}

func TestReloadingLosesNoRequest(t *testing.T) {
	s := serving(t, nil, "v")
	var clients sync.WaitGroup
	for client := range 4 {
		clients.Go(func() {
			for i := range 100 {
				if got := get(s, fmt.Sprint(client, "-", i), "x"); !strings.HasPrefix(got, "v") {
					t.Errorf("got %q", got)
				}
			}
		})
	}
	for i := range 20 {
		write(t, s.Path, strings.Repeat("v", i+2))
	}
	clients.Wait()

	get(s, "cached", "x")
	write(t, s.Path, "watched")
	go s.Watch(t.Context())
	for get(s, "cached", "x") != "watched" {
		runtime.Gosched()
	}
}
