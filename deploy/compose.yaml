# A whole study on one Docker engine. See docs/docker.md.
name: uphill

x-uphill: &uphill
  image: ${IMAGE:-uphill}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coordinator:
    <<: *uphill
    command: coordinator /study.toml --out /results --listen 0.0.0.0 --advertise coordinator
    volumes:
      - results:/results
      - type: bind
        source: ${STUDY:-../examples/quick.toml}
        target: /study.toml
        read_only: true
    healthcheck:
      test: [CMD, grep, -qs, ^token, /results/ticket]
      interval: 1s
      start_period: 10m

  worker:
    <<: *uphill
    command: worker /results/ticket
    volumes:
      - results:/results:ro
    # A worker starts one thread for each CPU of its quota.
    cpus: ${CPUS:-1}
    # When a finished study grows, its ticket says "done" until the coordinator is up.
    depends_on:
      coordinator:
        condition: service_healthy

volumes:
  results:

networks:
  default:
    internal: true
