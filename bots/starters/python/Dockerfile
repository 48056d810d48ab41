FROM python:3.13-slim
WORKDIR /bot

# Naipes Arena is not on PyPI. Put its wheel beside this file, or give the URL of a wheel or a
# source archive: docker build --build-arg ARENA_PACKAGE=URL .
ARG ARENA_PACKAGE
# This file is listed so that the step succeeds when there is no wheel.
COPY Dockerfile *.whl /tmp/wheels/
RUN set -- ${ARENA_PACKAGE:-/tmp/wheels/naipes_arena-*.whl}; \
    if [ -z "$ARENA_PACKAGE" ] && [ ! -f "$1" ]; then \
      echo "Put the naipes_arena wheel beside the Dockerfile, or set ARENA_PACKAGE." >&2; exit 1; \
    fi; \
    pip install --no-cache-dir "$@"

RUN useradd --create-home --uid 1000 bot
COPY --chown=bot . .
USER bot
EXPOSE 50051
CMD ["arena", "bot", "serve", "bot.py", "--host", "0.0.0.0"]
