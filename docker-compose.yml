# docker compose up -d --build --wait
# docs/deployment.md explains this file.
name: inkgate

x-container: &container
  image: inkgate:0.3.0
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-logging: &logging
  driver: local

x-settings: &settings
  INKGATE_DATA_DIR: /data
  INKGATE_CA_FILE: /data/secrets/ca.pem
  INKGATE_HOST: 0.0.0.0
  INKGATE_METRICS_PORT: "8470"
  # `environment` overrides `env_file`, so the value in .env is brought in by name.
  INKGATE_CONSOLE_URL: ${INKGATE_CONSOLE_URL:-http://console:8470}

x-service: &service
  <<: *container
  restart: unless-stopped
  logging: *logging
  mem_limit: 1g
  environment: *settings
  env_file: [{ path: .env, required: false }]
  volumes: ["services-secrets:/data/secrets:ro"]
  tmpfs: [/tmp, "/data:uid=999,gid=999,mode=700"]
  depends_on:
    setup: { condition: service_completed_successfully }
  healthcheck:
    # Docker may give every container an `http_proxy`, which this must not go through.
    test:
      - CMD
      - python
      - -c
      - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8470/healthz')
    interval: 10s
    start_period: 60s

x-server: &server
  restart: unless-stopped
  logging: *logging
  depends_on:
    secrets: { condition: service_completed_successfully }

services:
  secrets:
    <<: *container
    # Only this service builds the image: several that export one tag at once can collide.
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [secrets, /secrets, --broker-name, "${INKGATE_BROKER_NAME:-localhost}"]
    network_mode: none
    volumes:
      - admin-secrets:/secrets/admin
      - services-secrets:/secrets/services
      - rabbitmq-secrets:/secrets/rabbitmq
      - redis-secrets:/secrets/redis
      - postgres-secrets:/secrets/postgres

  rabbitmq:
    <<: *server
    image: rabbitmq:4.2.5-management
    # Its data folder is named after the host.
    hostname: rabbitmq
    user: "999:999"
    ports: ["5671:5671"]
    # A file for each station. Docker's default of 1,024 would refuse the 981st.
    ulimits: { nofile: 65536 }
    environment:
      # By default it reads 400 messages ahead on each channel. rabbitmq.conf has no key for this.
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: -rabbit credit_flow_default_credit {2,1}
    volumes:
      - ./deploy/rabbitmq.conf:/etc/rabbitmq/conf.d/20-inkgate.conf:ro
      - rabbitmq-secrets:/secrets:ro
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      test: [CMD, rabbitmq-diagnostics, -q, check_port_listener, "5671"]
      interval: 10s
      timeout: 20s
      start_period: 60s

  redis:
    <<: *server
    image: redis:8.8.0
    user: "999:999"
    command: [redis-server, /etc/redis.conf]
    volumes:
      - ./deploy/redis.conf:/etc/redis.conf:ro
      - redis-secrets:/secrets:ro
    healthcheck:
      # Redis reads its certificate again only when told to. The old one may have expired.
      test:
        - CMD-SHELL
        - >-
          REDISCLI_AUTH=$$(cut -d' ' -f2 /secrets/password.conf)
          redis-cli --tls --insecure -p 6379 config set tls-cert-file /secrets/server.pem | grep -qx OK
      interval: 10s

  postgres:
    <<: *server
    image: postgres:18.6
    command: [postgres, -c, ssl=on, -c, ssl_cert_file=/secrets/server.pem, -c, ssl_key_file=/secrets/server.key]
    environment:
      POSTGRES_USER: inkgate
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - postgres-secrets:/secrets:ro
      - postgres:/var/lib/postgresql
    healthcheck:
      # PostgreSQL reads a renewed certificate on SIGHUP.
      test:
        - CMD-SHELL
        - >-
          pg_isready -h localhost -p 5432 -U inkgate &&
          if [ "$$(cat /secrets/server.pem)" != "$$(cat /tmp/loaded.pem)" ]; then
          kill -HUP $$(head -1 "$$PGDATA/postmaster.pid") && cp /secrets/server.pem /tmp/loaded.pem; fi
      interval: 10s
      start_period: 60s

  # Also the administrator's command line: docker compose run --rm --no-deps setup status
  setup:
    <<: *container
    command: [setup]
    environment:
      <<: *settings
      # `status` asks the container itself, not the proxy in front of it.
      INKGATE_CONSOLE_URL: http://console:8470
    env_file: [{ path: .env, required: false }]
    tmpfs: [/tmp, "/data:uid=999,gid=999,mode=700"]
    volumes:
      - services-secrets:/data/secrets
      # The broker's administrator account, which no long-running container has.
      - admin-secrets:/data/run:ro
      - revocations:/data/revocations
    depends_on:
      rabbitmq: { condition: service_healthy }
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }

  scanner-ingest:
    <<: *service
    command: [serve, scanner-ingest]
    # Two files are read at once, each in up to 700 MiB, while others wait in memory.
    mem_limit: 2g

  quality-gate:
    <<: *service
    command: [serve, quality-gate]

  enrolment-model:
    <<: *service
    command: [serve, enrolment-model]

  verifier:
    <<: *service
    command: [serve, verifier]

  console:
    <<: *service
    command: [serve, console]
    volumes: ["services-secrets:/data/secrets:ro", "revocations:/data/revocations"]
    # Plain HTTP, so loopback only. Put your own TLS proxy in front.
    ports: ["127.0.0.1:8470:8470"]

volumes:
  rabbitmq:
  postgres:
  revocations:
  admin-secrets:
  services-secrets:
  rabbitmq-secrets:
  redis-secrets:
  postgres-secrets:
