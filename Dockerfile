# The image holds the Debian package, so it has the same files and libraries as any other install.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /src
COPY deploy/packages.txt deploy/
COPY tools/install-packages.sh tools/
RUN tools/install-packages.sh build deb
COPY . .
RUN make deb

FROM ${BASE}
COPY --from=build /src/build/oncorisk_*.deb /tmp/
RUN useradd --uid 10001 --user-group --home-dir /var/lib/oncorisk --shell /usr/sbin/nologin oncorisk \
    && install -d -o oncorisk -g oncorisk -m 0700 /var/lib/oncorisk \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/oncorisk_*.deb systemd-standalone-sysusers \
        ca-certificates curl liblapacke libopenblas0-pthread \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*

USER 10001:10001
# Off loopback, the daemon starts only with ONCORISK_TLS_CERT and _KEY, or ONCORISK_BEHIND_PROXY.
ENV ONCORISK_DATA=/var/lib/oncorisk ONCORISK_LISTEN=0.0.0.0:8080
VOLUME /var/lib/oncorisk
EXPOSE 8080
# The certificate is for the service's public name, not for 127.0.0.1.
HEALTHCHECK --interval=10s --timeout=5s CMD curl -fsS --insecure --noproxy '*' \
    "http${ONCORISK_TLS_CERT:+s}://127.0.0.1:${ONCORISK_LISTEN##*:}/readyz"
CMD ["oncoriskd"]
