# Put POSTGRES_PASSWORD and SENTIKAPPA_API_KEY in .env, then: docker compose up --scale worker=3
# Every other setting in .env reaches the API and the workers too.

x-sentikappa: &sentikappa
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  env_file:
    - path: .env
      required: false
  environment:
    SENTIKAPPA_DATABASE_URL: postgresql://sentikappa@postgres/sentikappa
    # Apart from the URL, so that the password may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    SENTIKAPPA_API_KEY: ${SENTIKAPPA_API_KEY:?set SENTIKAPPA_API_KEY in .env}
  volumes:
    # The language models, so that they are downloaded once for all containers.
    - models:/data/models
  depends_on:
    postgres:
      condition: service_healthy

services:
  api:
    <<: *sentikappa
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *sentikappa
    command: [worker]
    healthcheck:
      disable: true

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sentikappa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sentikappa]
      interval: 5s
      retries: 12

volumes:
  models:
  postgres:
