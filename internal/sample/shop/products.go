package shop

import (
	"cmp"
	"net/http"
	"strconv"
)

const pageSize = 2

type product struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

func (p product) valid() bool { return p.Name != "" && p.Cents > 0 }

// show returns a product as this version of the shop answers with it.
func (s *shop) show(p *product) any {
	if s.v2 {
		return object{"id": p.ID, "name": p.Name, "price": p.Cents}
	}
	return p
}

func invalidProduct() answer {
	return refuse(http.StatusUnprocessableEntity, "a product needs a name, and cents above 0")
}

func (s *shop) listProducts(r request) answer {
	page, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "1"))
	if err != nil || page < 1 {
		return refuse(http.StatusBadRequest, "pages count from 1")
	}
	all := s.products.all()
	start := min(min(page-1, len(all))*pageSize, len(all))
	end := min(start+pageSize, len(all))
	items := []any{}
	for _, p := range all[start:end] {
		items = append(items, s.show(p))
	}
	body := object{"items": items, "total": len(all), "next": nil}
	if end < len(all) {
		body["next"] = page + 1
	}
	return answer{http.StatusOK, body}
}

func (s *shop) createProduct(r request) answer {
	var p product
	if !r.decode(&p) || !p.valid() {
		return invalidProduct()
	}
	return answer{http.StatusCreated, s.show(s.products.add(func(id int) product { return product{id, p.Name, p.Cents} }))}
}

func (s *shop) getProduct(r request) answer {
	if p := s.products.get(r.id()); p != nil {
		return answer{http.StatusOK, s.show(p)}
	}
	return notFound()
}

func (s *shop) updateProduct(r request) answer {
	p := s.products.get(r.id())
	if p == nil {
		return notFound()
	}
	changed := *p
	if !r.decode(&changed) || !changed.valid() {
		return invalidProduct()
	}
	p.Name, p.Cents = changed.Name, changed.Cents
	return answer{http.StatusOK, s.show(p)}
}

func (s *shop) deleteProduct(r request) answer {
	if s.products.get(r.id()) == nil {
		return notFound()
	}
	s.products.remove(r.id())
	return answer{status: http.StatusNoContent}
}
