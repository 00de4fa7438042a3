package shop

import (
	"net/http"
	"slices"
)

const maxQuantity = 100

type order struct {
	ID       int    `json:"id"`
	Customer string `json:"customer"`
	Product  int    `json:"product"`
	Quantity int    `json:"quantity"`
	Cents    int    `json:"cents"`
	State    string `json:"state"` // open, then shipped
}

// A job ships an order. It moves on each time that it is polled, so that no
// example depends on a clock.
type job struct {
	ID    int    `json:"id"`
	State string `json:"state"` // queued, running, then done
	order *order
}

func (u user) maySee(o *order) bool { return o.Customer == u.Name || slices.Contains(u.Roles, admin) }

func invalidOrder() answer {
	return refuse(http.StatusUnprocessableEntity, "an order needs a product, and a quantity from 1 to 100")
}

func (s *shop) listOrders(r request) answer {
	return answer{http.StatusOK, object{"items": slices.DeleteFunc(s.orders.all(), func(o *order) bool { return !r.user.maySee(o) })}}
}

func (s *shop) createOrder(r request) answer {
	var given struct{ Product, Quantity int }
	if !r.decode(&given) || s.products.get(given.Product) == nil || given.Quantity < 1 || given.Quantity > maxQuantity {
		return invalidOrder()
	}
	cents := s.products.get(given.Product).Cents * given.Quantity
	return answer{http.StatusCreated, s.orders.add(func(id int) order {
		return order{ID: id, Customer: r.user.Name, Product: given.Product, Quantity: given.Quantity, Cents: cents, State: "open"}
	})}
}

// onOrder finds the order in the path. Another customer's is not found.
func (s *shop) onOrder(handle func(request, *order) answer) func(request) answer {
	return func(r request) answer {
		if o := s.orders.get(r.id()); o != nil && r.user.maySee(o) {
			return handle(r, o)
		}
		return notFound()
	}
}

func (s *shop) getOrder(_ request, o *order) answer { return answer{http.StatusOK, o} }

func (s *shop) updateOrder(r request, o *order) answer {
	var given struct{ Quantity int }
	switch {
	case o.State != "open":
		return refuse(http.StatusConflict, "the order has been shipped")
	case !r.decode(&given) || given.Quantity < 1 || given.Quantity > maxQuantity:
		return invalidOrder()
	}
	o.Cents, o.Quantity = o.Cents/o.Quantity*given.Quantity, given.Quantity
	return answer{http.StatusOK, o}
}

func (s *shop) deleteOrder(_ request, o *order) answer {
	s.orders.remove(o.ID)
	return answer{status: http.StatusNoContent}
}

func (s *shop) shipOrder(_ request, o *order) answer {
	return answer{http.StatusAccepted, s.jobs.add(func(id int) job { return job{ID: id, State: "queued", order: o} })}
}

func (s *shop) getJob(r request) answer {
	j := s.jobs.get(r.id())
	if j == nil || !r.user.maySee(j.order) {
		return notFound()
	}
	seen := *j
	if j.State == "queued" {
		j.State = "running"
	} else {
		j.State, j.order.State = "done", "shipped"
	}
	return answer{http.StatusOK, seen}
}
