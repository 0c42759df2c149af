# One environment's sandbox. The context holds its runner and its inputs, at their final paths.
ARG TOOLCHAIN_IMAGE
FROM ${TOOLCHAIN_IMAGE}
COPY root /
WORKDIR /workspace
