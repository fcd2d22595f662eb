FROM python:3.11.14-slim-trixie AS build
COPY pyproject.toml constraints.txt README.md /source/
COPY shared /source/shared
COPY services /source/services
RUN python -m venv /opt/inkgate
RUN /opt/inkgate/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source
# Fetching private servers is for `inkgate up`, which has no place in a container.
RUN /opt/inkgate/bin/pip uninstall --yes py-rattler pip setuptools

FROM python:3.11.14-slim-trixie
COPY --from=build /opt/inkgate /opt/inkgate
# 999 is the servers' user in their own images too, so generated secrets can stay private to it.
RUN useradd --system --uid 999 --user-group --home-dir /data inkgate \
    && install -d -o 999 -g 999 -m 700 /data /data/revocations \
        /secrets/admin /secrets/services /secrets/rabbitmq /secrets/redis /secrets/postgres
USER 999:999
ENV PATH=/opt/inkgate/bin:$PATH INKGATE_DATA_DIR=/data MPLCONFIGDIR=/tmp
ENTRYPOINT ["inkgate"]
