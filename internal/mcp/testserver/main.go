// Testserver is an MCP server built on the Go SDK, for the tests of the binary.
// It speaks stdio, or HTTP with -http, and then prints its URL.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type arguments struct {
	City   string `json:"city,omitempty"`
	APIKey string `json:"apiKey,omitempty"`
	Ticket string `json:"ticket,omitempty"`
}

func main() {
	overHTTP := flag.Bool("http", false, "speak HTTP")
	stateless := flag.Bool("stateless", false, "speak only the stateless protocol")
	token := flag.String("token", "", "the bearer token that HTTP needs")
	starts := flag.String("starts", "", "a file that gets the process id")
	stubborn := flag.Bool("stubborn", false, "outlive the end of the input")
	flag.Parse()
	if *starts != "" {
		file, err := os.OpenFile(*starts, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprintln(file, os.Getpid())
		file.Close()
	}
	server := newServer(*stateless)
	if !*overHTTP {
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
		if *stubborn {
			time.Sleep(time.Minute)
		}
		return
	}
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at http://%s/mcp\n", socket.Addr())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: *stateless})
	log.Fatal(http.Serve(socket, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if *token != "" && r.Header.Get("Authorization") != "Bearer "+*token {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})))
}

func newServer(stateless bool) *mcp.Server {
	options := &mcp.ServerOptions{Instructions: "Ask for the weather."}
	if stateless {
		options.SupportedProtocolVersions = mcp.SupportedProtocolVersions()[:1]
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "weather", Version: "2.0"}, options)
	tool := func(name string, run func(context.Context, *mcp.CallToolRequest, arguments) (string, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, r *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, r, in)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	plain := func(name string, run func(arguments) string) {
		tool(name, func(_ context.Context, _ *mcp.CallToolRequest, in arguments) (string, error) { return run(in), nil })
	}
	var count atomic.Int64
	plain("count", func(arguments) string { return fmt.Sprint(count.Add(1)) })
	plain("echo", func(in arguments) string { return in.City + "|" + in.APIKey + "|" + in.Ticket })
	plain("env", func(in arguments) string { return os.Getenv(in.City) })
	plain("junk", func(arguments) string { fmt.Println("debug: key is", os.Getenv("WEATHER_KEY")); return "" })
	plain("die", func(arguments) string {
		fmt.Fprintln(os.Stderr, "giving up on", os.Getenv("WEATHER_KEY"))
		os.Exit(7)
		return ""
	})
	tool("hang", func(ctx context.Context, _ *mcp.CallToolRequest, _ arguments) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	tool("weather", func(ctx context.Context, r *mcp.CallToolRequest, in arguments) (string, error) {
		if in.City == "Atlantis" {
			return "", errors.New("no such city")
		}
		if token := r.Params.GetProgressToken(); token != nil {
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1})
		}
		return "sunny in " + in.City, nil
	})
	return server
}
