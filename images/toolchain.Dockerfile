# What the sandbox images share: the allow-list that bubblewrap uses, and nothing else of the base.
ARG RUST_IMAGE=rust:1.95-slim-bookworm
FROM ${RUST_IMAGE} AS base
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends \
    ca-certificates gcc git libc6-dev patch procps python3-venv >/dev/null
COPY . /src
RUN cd /src && sh images/install.sh /tmp/venv "envharness openreward" libs/* \
    && /tmp/venv/bin/python images/export_toolchain.py /toolchain && rm -rf /tmp/venv ~/.cache

FROM scratch
COPY --from=base /toolchain /
ENV PATH=/opt/rust/bin:/usr/bin:/bin
