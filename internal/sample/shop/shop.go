// Package shop is a small shop that keeps its state in memory: something for
// the example flows to call. Its users are alice, an admin, and bob, a customer.
package shop

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// Passwords are those of the two users. A user with an empty one cannot log in.
type Passwords struct{ Admin, Customer string }

type shop struct {
	users      []user
	signingKey []byte
	v2         bool

	mu       sync.Mutex
	products table[product]
	orders   table[order]
	jobs     table[job]
}

// New returns a shop with five products and no orders.
func New(passwords Passwords) http.Handler { return newShop(passwords, false) }

// NewV2 returns the shop after two changes that drift should find: a product's
// cents come back as its price, and only an admin may list orders.
func NewV2(passwords Passwords) http.Handler { return newShop(passwords, true) }

func newShop(passwords Passwords, v2 bool) http.Handler {
	s := &shop{
		v2:         v2,
		signingKey: []byte(rand.Text()),
		users: []user{
			{Name: "alice", Roles: []string{admin, customer}, password: passwords.Admin},
			{Name: "bob", Roles: []string{customer}, password: passwords.Customer},
		},
	}
	for i, name := range []string{"Teapot", "Mug", "Kettle", "Strainer", "Tray"} {
		s.products.add(func(id int) product { return product{ID: id, Name: name, Cents: 500 * (i + 1)} })
	}

	listsOrders := customer
	if v2 {
		listsOrders = admin
	}
	mux := http.NewServeMux()
	mux.Handle("POST /login", s.route(anyone, s.login))
	mux.Handle("GET /me", s.route(customer, func(r request) answer { return answer{http.StatusOK, r.user} }))
	mux.Handle("GET /products", s.route(anyone, s.listProducts))
	mux.Handle("POST /products", s.route(admin, s.createProduct))
	mux.Handle("GET /products/{id}", s.route(anyone, s.getProduct))
	mux.Handle("PATCH /products/{id}", s.route(admin, s.updateProduct))
	mux.Handle("DELETE /products/{id}", s.route(admin, s.deleteProduct))
	mux.Handle("GET /orders", s.route(listsOrders, s.listOrders))
	mux.Handle("POST /orders", s.route(customer, s.createOrder))
	mux.Handle("GET /orders/{id}", s.route(customer, s.onOrder(s.getOrder)))
	mux.Handle("PATCH /orders/{id}", s.route(customer, s.onOrder(s.updateOrder)))
	mux.Handle("DELETE /orders/{id}", s.route(customer, s.onOrder(s.deleteOrder)))
	mux.Handle("POST /orders/{id}/ship", s.route(customer, s.onOrder(s.shipOrder)))
	mux.Handle("GET /jobs/{id}", s.route(customer, s.getJob))
	mux.Handle("POST /graphql", s.route(anyone, s.graphql))
	return mux
}

type request struct {
	*http.Request
	user user
	body []byte
}

// decode reads the JSON body into v, and reports whether it fits.
func (r request) decode(v any) bool {
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v) == nil
}

// id is the number in the path. If there is none it is 0, which no row has.
func (r request) id() int {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return id
}

type answer struct {
	status int
	body   any // nil for none
}

type object = map[string]any

func refuse(status int, reason string) answer { return answer{status, object{"error": reason}} }

func notFound() answer { return refuse(http.StatusNotFound, "not found") }

// route serves handle to users with a role, one request at a time.
func (s *shop) route(role string, handle func(request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		who, known := s.authenticate(r)
		s.mu.Lock()
		defer s.mu.Unlock()
		var a answer
		switch {
		case err != nil:
			a = refuse(http.StatusBadRequest, "cannot read the body")
		case role != anyone && !known:
			a = refuse(http.StatusUnauthorized, "log in first")
		case role != anyone && !slices.Contains(who.Roles, role):
			a = refuse(http.StatusForbidden, "this needs the role "+role)
		default:
			a = handle(request{r, who, body})
		}
		if a.body == nil {
			w.WriteHeader(a.status)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(a.status)
		_ = json.NewEncoder(w).Encode(a.body) // the client may have gone
	}
}

// A table numbers its rows from 1, and never gives a number twice.
type table[T any] struct{ rows []*T }

func (t *table[T]) add(build func(id int) T) *T {
	row := build(len(t.rows) + 1)
	t.rows = append(t.rows, &row)
	return &row
}

func (t *table[T]) get(id int) *T {
	if id < 1 || id > len(t.rows) {
		return nil
	}
	return t.rows[id-1]
}

func (t *table[T]) remove(id int) { t.rows[id-1] = nil }

func (t *table[T]) all() []*T {
	return slices.DeleteFunc(append([]*T{}, t.rows...), func(row *T) bool { return row == nil })
}
