// Bookshop serves the site of the scraping examples on a free port of this
// machine, and prints its URL. Its API wants the key in BOOKS_KEY.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/reprise/reprise/internal/sample/bookshop"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, bookshop.New(os.Getenv("BOOKS_KEY"))))
}
