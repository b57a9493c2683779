# Untested: no Docker engine has built this file. It installs the packages that `./dev test-packages` does test.
FROM debian:12-slim AS build
COPY . /nixie
RUN /nixie/dev package

FROM debian:12-slim
# A fixed id keeps a volume readable from one image to the next.
# The key that the package makes would be the same in every container, so it goes.
RUN --mount=from=build,source=/nixie/build/packages,target=/packages \
    groupadd --system --gid 456 nixie && useradd --system --uid 456 --gid nixie --home-dir /var/lib/nixie nixie \
    && apt-get update && apt-get install -y --no-install-recommends /packages/*.deb \
    && rm -rf /var/lib/apt/lists/* /etc/nixie/keys.yaml
USER 456:456
# The server refuses this address until it is given --keys or --no-auth.
ENV NIXIE_LISTEN=0.0.0.0:4566 XDG_DATA_HOME=/var/lib
VOLUME /var/lib/nixie
EXPOSE 4566
ENTRYPOINT ["nixie"]
