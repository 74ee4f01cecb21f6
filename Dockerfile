# The Docker Desktop extension, which is also an MCP server when it is run. See docs/extension.md.
# Everything runs on the build platform, so another architecture needs no emulation.
ARG GO_IMAGE=golang:1.26
ARG NODE_IMAGE=node:22-slim

FROM --platform=$BUILDPLATFORM $NODE_IMAGE AS page
WORKDIR /src/ui
COPY ui/package.json ui/package-lock.json ./
RUN --mount=type=cache,target=/root/.npm npm ci --no-audit --no-fund
COPY ui ./
RUN npm run build

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS binaries
WORKDIR /src
COPY go.mod go.sum ./
COPY backend backend
COPY cli-plugin cli-plugin
COPY extension extension
COPY --from=page /src/extension/dist/page extension/dist/page
ARG TARGETARCH
ARG GOFLAGS
ARG VERSION=dev
# Desktop picks a host binary by system alone, so each architecture's image has its own three.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    set -e; export CGO_ENABLED=0 GOARCH="$TARGETARCH"; \
    for system in linux darwin windows; do \
        export GOOS="$system"; \
        go build -trimpath -ldflags "-s -w -X mcpops/cli-plugin/identity.Version=$VERSION" \
            -o "/out/host/$system/docker-mcpops$(go env GOEXE)" ./cli-plugin; \
    done; \
    mkdir -m 1777 /out/tmp; mkdir -m 700 /out/root

FROM scratch
ARG VERSION=dev
# Only the Marketplace shows these. Whoever publishes the image supplies them.
ARG ICON_URL=""
ARG PUBLISHER_URL=""
ARG SCREENSHOTS="[]"
ARG CHANGELOG="Version $VERSION"
LABEL org.opencontainers.image.title="MCP Ops" \
      org.opencontainers.image.description="See and control what AI assistants may do on your Docker hosts" \
      org.opencontainers.image.vendor="MCP Ops" \
      org.opencontainers.image.version="$VERSION" \
      com.docker.desktop.extension.api.version=">= 0.3.0" \
      com.docker.desktop.extension.icon="$ICON_URL" \
      com.docker.extension.detailed-description="MCP Ops lets an AI assistant inspect and operate Docker on every machine that you have a context for. Set each host's access, watch shells and calls live, and host other MCP servers in containers." \
      com.docker.extension.publisher-url="$PUBLISHER_URL" \
      com.docker.extension.screenshots="$SCREENSHOTS" \
      com.docker.extension.changelog="$CHANGELOG"
COPY --from=binaries /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=binaries /out /
COPY --from=page /src/extension/dist/page /ui
COPY metadata.json ui/public/icon.svg /
ENV HOME=/root
ENTRYPOINT ["/host/linux/docker-mcpops"]
CMD ["serve"]
