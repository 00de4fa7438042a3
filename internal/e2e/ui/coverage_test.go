package ui

import "testing"

func TestRunCountsCoverage(t *testing.T) {
	p := newProject(t)
	p.write("reprise.yaml", "run: {openapi: spec.yaml}")
	p.write("spec.yaml", "{openapi: 3.1.0, paths: {/a: {get: {}, put: {}}}}")
	p.write("a.yaml", `{name: a, steps: [{name: a, request: {method: GET, url: "{{env.SHOP_URL}}/a"}}]}`)
	p.start().api("run", `{"mode":"live","paths":["a.yaml"]}`, 200, `"openapi":{"covered":1,"operations":2}`)
}
