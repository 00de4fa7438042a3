package cassette_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/reprise/reprise/cassette"
)

// A test replays unless it is told to record, here by RECORD=1.
func ExampleNewClient() {
	_ = func(t *testing.T) {
		client := cassette.NewClient(t, "testdata/"+t.Name()+".jsonl", cassette.Options{Record: os.Getenv("RECORD") != ""})
		response, err := client.Get("https://shop.example/orders/7")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
	}
}

// The caller gets the real token, and the cassette a mask. Replay needs no server.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"at-5b1e0c77d2"}`)
	}))
	dir, _ := os.MkdirTemp("", "cassette")
	defer os.RemoveAll(dir)
	show := func(transport http.RoundTripper) {
		response, err := (&http.Client{Transport: transport}).Get(server.URL + "/token")
		if err != nil {
			log.Panic(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		fmt.Println(string(body))
	}

	recorder := &cassette.Recorder{Path: dir, Transport: http.DefaultTransport}
	show(recorder)
	if err := recorder.Close(); err != nil {
		log.Panic(err)
	}
	server.Close()

	replayer := &cassette.Replayer{Path: dir}
	defer replayer.Close()
	show(replayer)
	// Output:
	// {"access_token":"at-5b1e0c77d2"}
	// {"access_token":"***access_token***"}
}

func ExampleMissError() {
	replayer := &cassette.Replayer{Path: "../testdata/klaus-corpus/cassette"}
	defer replayer.Close()
	_, err := (&http.Client{Transport: replayer}).Get("http://127.0.0.1:18080/job?id=2") //nolint:bodyclose // there is no response
	if miss, ok := errors.AsType[*cassette.MissError](err); ok {
		fmt.Println(miss.Nearest, "at line", miss.Line)
		fmt.Println(miss.Differs[0])
	}
	// Output:
	// GET http://127.0.0.1:18080/job at line 5
	// query id: recorded nothing, asked "2"
}
