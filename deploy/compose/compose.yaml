# Two replicas, PostgreSQL, and a proxy that terminates TLS. See docs/deployment.md.
name: facespan

x-hardened: &hardened
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-replica: &replica
  <<: *hardened
  build: ../..
  environment:
    FACESPAN_API_KEY: ${FACESPAN_API_KEY:?put a long random key in .env}
    FACESPAN_DATABASE_URL: postgres://facespan@database/facespan
    PGPASSWORD: ${DATABASE_PASSWORD:?put a long random password in .env}
  read_only: true
  cap_drop: [ALL]
  mem_limit: ${REPLICA_MEMORY:-4g}
  networks: [inside]
  depends_on:
    database: { condition: service_healthy }

services:
  # A further replica needs a line here, and its name in the Caddyfile.
  replica-1: *replica
  replica-2: *replica

  database:
    <<: *hardened
    image: postgres:17
    environment:
      POSTGRES_USER: facespan
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put a long random password in .env}
    # By default an error's details are logged, and they may quote a name.
    command: [postgres, -c, log_error_verbosity=terse]
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256m
    networks: [inside]
    healthcheck:
      # Over TCP, which is not served while the database is being created.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, facespan]
      interval: 2s
      start_period: 1m

  proxy:
    <<: *hardened
    image: caddy:2
    environment:
      SITE: ${SITE:-localhost}
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:80:80
      - ${PUBLISH_ON:-127.0.0.1}:443:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    networks: [inside, outside]

networks:
  inside: { internal: true }
  outside: {}

volumes:
  database: {}
  certificates: {}
