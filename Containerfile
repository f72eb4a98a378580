# An image of the packages that `make dist` built:
#   make dist && podman build -t airgauge -f Containerfile dist
# BASE may be any image with glibc 2.28 or later.
ARG BASE=debian:12-slim
FROM ${BASE}
ARG TARGETARCH
ADD airgauge-*-linux-${TARGETARCH}.tar.gz /opt/
ENV PATH=/opt/airgauge/bin:${PATH}
USER 65532:65532
WORKDIR /data
ENTRYPOINT ["airgauge-run"]
