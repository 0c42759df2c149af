# One environment's server: the root Dockerfile's image, with the answers half of a corpus.
ARG SERVER_IMAGE
FROM ${SERVER_IMAGE}
ARG SANDBOX_IMAGE
COPY corpus /srv/corpus
# This one is not behind OpenReward's proxy, so it will not start without ENVSERVER_API_KEY.
ENV ENVSERVER_CORPUS=/srv/corpus ENVSERVER_IMAGE=${SANDBOX_IMAGE} ENVSERVER_BEHIND_PROXY=false
