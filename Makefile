PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build dist shop test fuzz lint demo examples bench

build:
	CGO_ENABLED=0 go build -buildvcs=auto -trimpath -o bin/ ./cmd/reprise

dist:
	rm -f dist/reprise_* dist/SHA256SUMS
	go run ./internal/dist dist $(PLATFORMS)

shop:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./examples/shop

test:
	go test ./...

# Runs every fuzz target in turn. A failing input is left in the package's testdata/fuzz.
FUZZTIME ?= 1m
fuzz:
	@set -e; for dir in $$(go list ./... | sed "s|^$$(go list -m)|.|"); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$$dir"/*.go); do \
			echo "== $$dir $$target"; \
			go test "$$dir" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 3s; \
		done; \
	done

lint:
	go vet ./...
	golangci-lint run ./...

demo: build shop
	@set -e; cassettes=$$(mktemp -d); trap 'rm -r "$$cassettes"' EXIT; \
	echo "== Recording against a live shop"; \
	examples/record.sh bin "$$cassettes"; \
	echo; echo "== The shop has stopped. Replaying with an empty environment"; \
	env -i bin/reprise run examples/flows --replay "$$cassettes" --no-history

# Refreshes the committed cassette. It changes only if the shop or a flow has.
examples: build shop
	examples/record.sh bin examples/cassettes

bench:
	go run ./internal/bench
