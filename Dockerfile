FROM python:3.11-slim AS build
RUN python -m venv /opt/sentikappa
ENV PATH=/opt/sentikappa/bin:$PATH
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY migrations migrations
COPY sentikappa sentikappa
COPY app app
RUN pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home sentikappa && install -d -o sentikappa /data /data/models
COPY --from=build /opt/sentikappa /opt/sentikappa
ENV PATH=/opt/sentikappa/bin:$PATH \
    SENTIKAPPA_DATA_DIR=/data \
    HF_HOME=/data/models \
    NUMBA_CACHE_DIR=/home/sentikappa/compiled
USER sentikappa
# Compiles the kernels now, so that a container starts quickly.
RUN python -c 'import sentikappa_service.worker.preloaded'
WORKDIR /data
VOLUME /data
EXPOSE 8000
# With no proxy: Docker passes the host's HTTP_PROXY into every container.
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["sentikappa"]
CMD ["serve", "--host", "0.0.0.0"]
