# BRAIN_SOURCES=/absolute/folder docker compose up --wait
#
# The databases have no network and so need no password: they are reached through sockets on volumes that only the API
# and the worker mount. docs/how-to/running.md says how to get the first token.
name: company-brain

x-brain: &brain
  build: .
  init: true
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  environment:
    BRAIN_HOME: /var/lib/brain
    BRAIN_CACHE: /var/cache/brain
    BRAIN_DATABASE_URL: postgresql://brain@/postgres?host=/run/postgresql
    BRAIN_REDIS_URL: unix:///run/redis/redis.sock
    BRAIN_URL: http://127.0.0.1:8000
    BRAIN_SOURCES: &sources ${BRAIN_SOURCES:?set it to the absolute path of the folder that holds your files}
    # Passed on when set in the shell or in .env.
    BRAIN_ALLOWED_HOSTS:
    BRAIN_PUBLIC_URL:
    BRAIN_SECRET_KEY:
    BRAIN_OIDC_ISSUER:
    BRAIN_OIDC_AUDIENCE:
    BRAIN_OIDC_DOMAINS:
    BRAIN_OIDC_TENANTS:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
  env_file:
    - { path: .env, required: false }
  volumes:
    - home:/var/lib/brain
    - models:/var/cache/brain
    - postgres-socket:/run/postgresql:nocopy
    - redis-socket:/run/redis:nocopy
    - type: bind
      source: *sources
      target: *sources
      read_only: true
      bind: { create_host_path: false }

services:
  api:
    <<: *brain
    command: [brain, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${BRAIN_PORT:-8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          from urllib.request import ProxyHandler, build_opener
          build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/readyz?workers=false")
      interval: 10s
      timeout: 5s
      start_period: 15m # the first start downloads the models

  worker:
    <<: *brain
    command: [brain, worker]
    depends_on:
      api: { condition: service_healthy }
    healthcheck:
      # A worker that takes jobs keeps a connection waiting on Redis's queues.
      test:
        - CMD
        - python
        - -c
        - |
          import os, redis
          clients = redis.from_url(os.environ["BRAIN_REDIS_URL"]).client_list()
          assert any(client["cmd"] == "brpop" for client in clients), "no worker is waiting for jobs"
      interval: 30s
      timeout: 10s
      start_period: 2m

  postgres:
    image: pgvector/pgvector:0.8.1-pg18
    restart: unless-stopped
    network_mode: none
    shm_size: 512mb
    command:
      - postgres
      - --listen_addresses=
      - --max_connections=200
      - --shared_buffers=256MB
      - --work_mem=16MB
      - --maintenance_work_mem=256MB
      - --random_page_cost=1.1
      - --autovacuum_naptime=5s
      - --jit=off
      - --timezone=UTC
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
      - --log_checkpoints=off
    environment:
      POSTGRES_USER: brain
      POSTGRES_DB: postgres
      POSTGRES_HOST_AUTH_METHOD: trust # the image wants this or a password; there is no TCP listener for it to open
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes:
      - data:/var/lib/postgresql
      - postgres-socket:/var/run/postgresql
    healthcheck:
      # The image first sets up the database with a temporary server. The real one is process 1.
      test: [CMD-SHELL, 'head -n 1 "$$PGDATA/postmaster.pid" | grep -qx 1 && pg_isready -U brain -d postgres']
      interval: 5s
      start_period: 2m

  redis:
    image: redis:8
    restart: unless-stopped
    network_mode: none
    command: >-
      redis-server --port 0 --unixsocket /data/redis.sock --unixsocketperm 777
      --save "" --appendonly no --maxmemory 256mb --maxmemory-policy volatile-lru --crash-log-enabled no
    volumes:
      - redis-socket:/data
    healthcheck:
      test: [CMD, redis-cli, -e, -s, /data/redis.sock, ping]
      interval: 5s

volumes:
  data:
  home:
  models:
  postgres-socket:
  redis-socket:
