# From the repository's root: docker build --file deploy/Dockerfile --tag uphill .
ARG BUILDER=rust:1-slim-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --bin uphill --root /built

FROM ${BASE}
# A new named volume takes its owner from here.
RUN mkdir /results && chown 65532:65532 /results
COPY --from=build /built/bin/uphill /usr/local/bin/uphill
USER 65532:65532
WORKDIR /results
ENTRYPOINT ["uphill"]
