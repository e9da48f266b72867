# A whole study on one Docker engine. See docs/docker.md.
name: uphill

x-uphill: &uphill
  image: ${IMAGE:-uphill}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coordinator:
    <<: *uphill
    # Compose cannot take a path apart, so a shell finds the study in its folder.
    entrypoint:
      - sh
      - -c
      - |
        study=/study/$${0##*/}
        if [ ! -r "$$study" ]; then
            echo "the user 65532 cannot read the study in its folder, so no other file is shipped" >&2
            study=/study.toml
        fi
        exec uphill coordinator "$$study" "$$@"
      - ${STUDY:-quick.toml}
    env_file: ${SECRETS:-/dev/null}
    command: --out /results --listen 0.0.0.0 --advertise coordinator
    volumes:
      - results:/results
      # In this short form the engine drops `file/..` before it looks at the disk.
      - ${STUDY:-../examples/quick.toml}/..:/study:ro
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
    command: worker /results/ticket --allow-commands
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
