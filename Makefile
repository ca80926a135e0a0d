MODULES := . $(patsubst %/go.mod,%,$(wildcard internal/e2e/go.mod bench/go.mod examples/otel/go.mod))
# The peers have no tests, and are only linted.
PEERS := $(patsubst %/go.mod,%,$(wildcard bench/peers/*/go.mod))
# Some npm packages ship Go files.
PACKAGES := $$(go list -e ./... | grep -v /node_modules/)
FUZZTIME ?= 30s

GOLANGCI_VERSION := v2.16.0
GOLANGCI ?= .tools/$(GOLANGCI_VERSION)/golangci-lint
NODE_MODULES := client/node_modules/.package-lock.json

.PHONY: test test-go test-client lint lint-go bundle fuzz bench
.NOTPARALLEL:

test: test-go test-client
	@.ci/skips

test-go: $(NODE_MODULES)
	@.ci/skips
	set -e; for module in $(MODULES); do (cd $$module && go test -race -timeout 20m $(PACKAGES)); done

test-client: $(NODE_MODULES)
	cd client && npm run lint && npm run typecheck && npm run check-bundle && npm test

lint: lint-go $(NODE_MODULES)
	cd client && npm run lint

lint-go: $(GOLANGCI)
	set -e; for module in $(MODULES) $(PEERS); do (cd $$module && "$(abspath $(GOLANGCI))" run); done

bundle: $(NODE_MODULES)
	cd client && npm run build

fuzz:
	.ci/fuzz $(FUZZTIME) $(MODULES)

bench:
	bench/run

$(NODE_MODULES): client/package-lock.json
	cd client && npm ci

$(GOLANGCI):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
