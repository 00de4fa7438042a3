// Bare is the baseline for reprise mock: a net/http handler that sends its argument.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
)

func main() {
	body := []byte(os.Args[1])
	contentType, length := []string{"application/json"}, []string{strconv.Itoa(len(body))}
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", socket.Addr())
	log.Fatal(http.Serve(socket, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"], w.Header()["Content-Length"] = contentType, length
		_, _ = w.Write(body) // the client checks
	})))
}
