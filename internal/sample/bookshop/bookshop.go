// Package bookshop is what the scraping examples read: a paged JSON API, and a page that a script fills.
package bookshop

import (
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
)

type book struct {
	ID     int    `json:"id"`
	Title  string `json:"title"`
	Author author `json:"author"`
	Genre  string `json:"genre"`
	Cents  int    `json:"cents"`
}

type author struct {
	Name string `json:"name"`
}

// New returns the site. Its API wants key in the header X-Api-Key.
func New(key string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/books", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != key {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		listBooks(w, r)
	})
	mux.HandleFunc("GET /shelf.json", listBooks)
	mux.HandleFunc("GET /shelf", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, shelf+"<script>\n"+shelfScript+"</script>\n")
	})
	return mux
}

func listBooks(w http.ResponseWriter, r *http.Request) {
	const pageSize = 2
	genre := r.FormValue("genre")
	books := slices.DeleteFunc([]book{
		{1, "Frankenstein", author{"Mary Shelley"}, "novel", 799},
		{2, "Leaves of Grass", author{"Walt Whitman"}, "poetry", 1250},
		{3, "Middlemarch", author{"George Eliot"}, "novel", 1099},
		{4, "Goblin Market", author{"Christina Rossetti"}, "poetry", 450},
		{5, "Kim", author{"Rudyard Kipling"}, "novel", 600},
	}, func(b book) bool { return genre != "" && genre != "all" && genre != b.Genre })
	page, _ := strconv.Atoi(r.FormValue("page"))
	start := min(min(max(page-1, 0), len(books))*pageSize, len(books))
	end := min(start+pageSize, len(books))
	answer := map[string]any{"data": books[start:end], "next": nil}
	if end < len(books) {
		answer["next"] = end/pageSize + 1
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

const shelf = `<!DOCTYPE html>
<title>The shelf</title>
<h1>The shelf</h1>
<ul></ul>
<button id="more" hidden>More</button>
`

//go:embed shelf.js
var shelfScript string
