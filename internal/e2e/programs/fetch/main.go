// Fetch prints the body at a URL. It stands for any Go program with the default client.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	if err := fetch(os.ExpandEnv(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func fetch(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}
