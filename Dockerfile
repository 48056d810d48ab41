FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/arena UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
WORKDIR /source
# The dependencies come first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home arena \
    && install -d -o arena -g arena -m 700 /var/lib/arena
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    ARENA_HOST=0.0.0.0 \
    ARENA_PORT=8000 \
    ARENA_LOG_FORMAT=json
USER 10001
# The embedded store's folder, arena-data, is made here.
WORKDIR /var/lib/arena
VOLUME /var/lib/arena
EXPOSE 8000 50050
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('ARENA_MONITOR_PORT') or os.environ['ARENA_PORT'])); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["arena"]
CMD ["serve"]
