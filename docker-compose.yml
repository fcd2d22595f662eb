# docker compose up -d --build --wait
# docs/deployment.md explains this file.
name: inkgate

x-container: &container
  build: { context: ., dockerfile: deploy/Dockerfile }
  image: inkgate:0.1.0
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
  INKGATE_CONSOLE_URL: http://console:8470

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
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/healthz')"]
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
      # Being asked for the password shows that it answers.
      test: [CMD-SHELL, "redis-cli --tls --cacert /secrets/ca.pem ping | grep -q NOAUTH"]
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
      test: [CMD, pg_isready, -h, localhost, -U, inkgate]
      interval: 10s
      start_period: 60s

  # Also the administrator's command line: docker compose run --rm --no-deps setup status
  setup:
    <<: *container
    command: [setup]
    environment: *settings
    env_file: [{ path: .env, required: false }]
    tmpfs: [/tmp, "/data:uid=999,gid=999,mode=700"]
    volumes:
      - services-secrets:/data/secrets
      # The broker's administrator account, which no long-running container has.
      - admin-secrets:/data/run:ro
    depends_on:
      rabbitmq: { condition: service_healthy }
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }

  scanner-ingest:
    <<: *service
    command: [serve, scanner-ingest]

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
    # Plain HTTP, so loopback only. Put your own TLS proxy in front.
    ports: ["127.0.0.1:8470:8470"]

volumes:
  rabbitmq:
  postgres:
  admin-secrets:
  services-secrets:
  rabbitmq-secrets:
  redis-secrets:
  postgres-secrets:
