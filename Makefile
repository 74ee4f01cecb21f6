VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BINARY := bin/docker-mcpops$(shell go env GOEXE)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

export CGO_ENABLED := 0
GO_BUILD := go build -trimpath $(BUILD_FLAGS) -ldflags "-s -w -X main.version=$(VERSION)"

.PHONY: build install test lint cross bench docs clean

build:
	$(GO_BUILD) -o $(BINARY) ./cli-plugin

install: build
	$(BINARY) install

# RUN=PATTERN runs only the tests that match. Results depend on the engine, so none is cached.
test:
	go test -count=1 -timeout 20m -parallel 6 -run '$(RUN)' $(TEST_FLAGS) ./...

lint: node_modules
	golangci-lint run ./...
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	npm run --silent lint

cross: $(addprefix cross-,$(PLATFORMS))

cross-%:
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		$(GO_BUILD) -o dist/$*/docker-mcpops$(if $(findstring windows,$*),.exe) ./cli-plugin

# RUN=PATTERN takes only the figures that match.
bench:
	go test -C e2e/bench -timeout 30m -run '$(RUN)' -figures

docs:
	go test ./backend/tools -run TestReference -update
	go test ./extension -run TestTypeScript -update

clean:
	rm -rf bin dist

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
