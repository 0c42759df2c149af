# The server that OpenReward builds from this repository. It serves the corpus that was uploaded
# to /orwd_data/corpus, with the sandbox image that `invoke release` pinned. See docs/deploy.md.
ARG PYTHON_IMAGE=python:3.11-slim-bookworm
FROM ${PYTHON_IMAGE}

# The SDK is most of the size, and changes least.
COPY constraints.txt images/install.sh /src/
RUN cd /src && sh install.sh /opt/envserver "" openreward

# Importing compiles the modules that are used, which the server's user could not save.
COPY . /src
RUN cd /src && sh install.sh /opt/envserver envharness libs/* 'apps/envserver[docker]' \
    && /opt/envserver/bin/python -c 'import codecsuite, envserver.commands, rustgrader.serving, sltsuite'

ENV PATH=/opt/envserver/bin:$PATH HOME=/tmp OPENREWARD_DISABLE_UPDATE_CHECK=1 \
    ENVSERVER_HOST=0.0.0.0 ENVSERVER_BEHIND_PROXY=true \
    ENVSERVER_SANDBOX=openreward ENVSERVER_CORPUS=/orwd_data/corpus
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["sh", "/src/images/serve.sh"]
