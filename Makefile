VERSION := $(or $(VERSION),$(shell git describe --tags --always --dirty 2>/dev/null || echo dev))
BINARY := bin/docker-mcpops$(shell go env GOEXE 2>/dev/null)
PLATFORMS := linux-amd64 darwin-amd64 windows-amd64 linux-arm64 darwin-arm64 windows-arm64
IMAGE ?= mcpops

# The page is built where there is npm and a Node that Vite runs on (20.19, 22.12 or later), which are
# those that can require() an ES module. NODE= leaves it out.
NODE ?= $(shell node -e 'process.exit(+!process.features.require_module)' 2>/dev/null && command -v npm)
PAGE := extension/dist/page/index.html
PAGE_IF_NODE := $(if $(NODE),$(PAGE))

export CGO_ENABLED := 0
GO_BUILD := go build -trimpath -ldflags "-s -w -X mcpops/cli-plugin/identity.Version=$(VERSION)"

.PHONY: build install page image extension test race race-packages race-e2e race-build fuzz lint cross dist bench load docs clean

build: $(PAGE_IF_NODE)
	$(if $(PAGE_IF_NODE),,@echo "Not building the page, which needs Node 20.19 or later.")
	$(GO_BUILD) -o $(BINARY) ./cli-plugin

install: build
	$(BINARY) install

page: $(PAGE)

# Folders are among the sources so that removing a file counts.
$(PAGE): ui/node_modules $(shell find ui/* -name node_modules -prune -o -print)
	npm --prefix ui run --silent build

image:
	docker build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .

extension: image
	docker extension $$(docker extension ls | grep -q '^$(firstword $(subst :, ,$(IMAGE))) ' && echo update || echo install) --force $(IMAGE)

# RUN=PATTERN runs only the tests that match. Results depend on the engine, so none is cached.
test: $(if $(PAGE_IF_NODE),$(PAGE) node_modules)
	go test -count=1 -timeout 20m -parallel 6 -run '$(RUN)' $(TEST_FLAGS) ./...

RACE_PACKAGES := engine shell hosted sshconn
RACE_TESTS := NoGoroutine|Transports|HostThatFallsSilent|AChangeReachesARunningServer|SessionRecovers|TheUserInterruptsACommand|HostedCallsThatGoWrong|APISessions

# GOFLAGS reaches the plugin that the tests build, whose reports would be lost with its stderr.
# Without optimisation it compiles sooner.
race-%: export CGO_ENABLED := 1
race-%: export GOFLAGS := -race '-gcflags=all=-N -l -dwarf=false'
race:
	reports=$$(mktemp -d) && trap 'cat "$$reports"/* 2>/dev/null; rm -r "$$reports"' EXIT && \
	export GORACE="log_path=$$reports/race atexit_sleep_ms=0" && \
	$(MAKE) -j2 race-packages race-e2e && test -z "$$(ls "$$reports")"

# These mostly wait, so they run side by side, once what they share is compiled.
race-packages: race-build
	go test -vet=off -count=1 $(addprefix ./backend/,$(RACE_PACKAGES))

race-e2e: race-build
	go test -vet=off -count=1 -parallel 6 -run '$(or $(RUN),$(RACE_TESTS))' ./e2e

race-build:
	go build $(addprefix ./backend/,$(RACE_PACKAGES))

FUZZTIME ?= 3m

# Go fuzzes one target at a time, and saves an input that fails in the package's testdata.
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | sed 's,/[^/]*:func,,' | grep -E '$(RUN)' | while read -r package target; do \
		echo "$$package $$target" && go test "./$$package" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) || exit; \
	done

lint: node_modules ui/node_modules
	golangci-lint run ./...
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	npm run --silent lint
	npm --prefix ui run --silent lint

cross: $(addprefix cross-,$(PLATFORMS))

cross-%: $(PAGE_IF_NODE)
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		$(GO_BUILD) -o dist/$*/docker-mcpops$(if $(findstring windows,$*),.exe) ./cli-plugin

dist: $(addprefix archive-,$(PLATFORMS))
	cd dist && shasum -a 256 docker-mcpops-$(VERSION)-* >checksums.txt

archive-%: $(PAGE) cross-%
	cd dist/$* && $(if $(findstring windows,$*),zip -q ../docker-mcpops-$(VERSION)-$*.zip,tar -czf ../docker-mcpops-$(VERSION)-$*.tar.gz) docker-mcpops*

# RUN=PATTERN takes only the figures that match.
bench: $(if $(PAGE_IF_NODE),$(PAGE) node_modules)
	go test -C e2e/bench -timeout 30m -run '$(RUN)' -figures

# RUN=NAME runs one case: Hosts, Containers, Log, SSH, Servers or Calls.
load:
	go test -C e2e/bench -timeout 30m -run '^TestLoad$(RUN)' -figures -load

docs:
	go test ./backend/tools -run TestReference -update
	go test ./extension -run TestTypeScript -update

clean:
	rm -rf bin dist extension/dist/page

node_modules: package-lock.json
ui/node_modules: ui/package-lock.json
node_modules ui/node_modules:
	cd $(@D) && npm ci --no-audit --no-fund
	touch $@
