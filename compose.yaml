# cp deploy/compose.env .env, fill it in, then: docker compose up --detach
name: scapbot

x-gateway: &gateway
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  env_file: .env
  environment:
    SCAPBOT_DATABASE_URL: postgresql://scapbot:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/scapbot
    SCAPBOT_PUBLIC_URL: https://${SCAPBOT_DOMAIN:?Set SCAPBOT_DOMAIN in .env}
    SCAPBOT_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16 # only Caddy has published ports
    SCAPBOT_BACKUP_FOLDER: /backups
  volumes:
    - home:/data
    - backups:/backups
  depends_on:
    postgres:
      condition: service_healthy

services:
  scapbot:
    <<: *gateway
    command: [serve, --host, 0.0.0.0, --role, "${SCAPBOT_ROLE:-all}"]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256m
    command: # the last two keep customers' words out of the log
      - postgres
      - --max_connections=200
      - --max_wal_size=2GB
      - --autovacuum_naptime=10s
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: scapbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=scapbot]
      interval: 3s
      retries: 40

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      SCAPBOT_DOMAIN: ${SCAPBOT_DOMAIN}
      SCAPBOT_UPSTREAM: scapbot
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data

  worker:
    <<: *gateway
    profiles: [cluster]
    command: [serve, --role, worker]
    scale: 2

  valkey:
    image: valkey/valkey:8
    profiles: [cluster]
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --appendfsync, always]
    volumes:
      - valkey:/data

  s3:
    image: rclone/rclone:1
    profiles: [cluster]
    restart: unless-stopped
    command: [serve, s3, /buckets, --addr, ":9000", --auth-key, "scapbot,${S3_SECRET:-$POSTGRES_PASSWORD}"]
    volumes:
      - files:/buckets/scapbot

volumes:
  home:
  backups:
  postgres:
  caddy:
  valkey:
  files:
