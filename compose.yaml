# PostgreSQL, the site, two workers and the example bots. See docs/operating.md.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --build --detach
#
# Any ARENA_* setting in .env reaches every process.
name: naipes-arena

x-password: &password ${POSTGRES_PASSWORD:?choose one, and put it in .env}

x-environment: &environment
  ARENA_DATABASE: postgresql://arena@database/arena
  PGPASSWORD: *password
  ARENA_PORT: ${ARENA_PORT:-8000}
  ARENA_BOT_PORT: ${ARENA_BOT_PORT:-50050}

x-arena: &arena
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  env_file:
    - path: .env
      required: false
  environment: *environment
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, arena]
      interval: 5s
      start_period: 60s

  # The image's own health check asks the site and the workers for /readyz.
  site:
    <<: *arena
    command: [serve, --site-only]
    ports:
      # The second is for bots. It has TLS by a key that the site makes, and keeps in the database.
      - ${PUBLISH_ON:-127.0.0.1}:${ARENA_PORT:-8000}:${ARENA_PORT:-8000}
      - ${PUBLISH_ON:-127.0.0.1}:${ARENA_BOT_PORT:-50050}:${ARENA_BOT_PORT:-50050}

  worker:
    <<: *arena
    command: [worker]
    environment:
      <<: *environment
      ARENA_MONITOR_PORT: 8001
    deploy:
      replicas: 2

  examples:
    <<: *arena
    command: [examples, --arena, "tls://site:${ARENA_BOT_PORT:-50050}"]
    healthcheck:
      disable: true
    depends_on:
      site:
        condition: service_healthy

volumes:
  database:
