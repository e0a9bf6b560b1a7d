# Three coordinators, a demo bank that is paused now and then, Prometheus and Grafana:
#   docker compose up --build
# The console is on http://localhost:7420 and Grafana on http://localhost:3000. There are no tokens and no TLS,
# so every port is published on loopback only.
name: fleetpoint

x-coordinator: &coordinator
  image: fleetpoint:compose
  pull_policy: never
  mem_limit: 768m
  restart: unless-stopped
x-cluster: &cluster
  FLEETPOINT_PEERS: a=a:7421,b=b:7421,c=c:7421
  FLEETPOINT_CLUSTER_SECRET: only-for-this-demo-network
  FLEETPOINT_INSECURE: "true"

x-client: &client
  image: fleetpoint:compose
  pull_policy: never
  restart: unless-stopped
x-fleet: &fleet
  FLEETPOINT_COORDINATOR: http://a:7420,http://b:7420,http://c:7420
  FLEETPOINT_DEMO_DIR: /data
  JAVA_TOOL_OPTIONS: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx32m

# The bank's branches call each other on loopback, so they share the first one's network.
x-branch: &branch
  <<: *client
  command: [demo-worker]
  volumes: ["bank:/data"]
  healthcheck:
    test: [CMD-SHELL, 'test -d "/data/$$FLEETPOINT_NAME"']
    interval: 3s
    start_period: 90s

services:
  a:
    <<: *coordinator
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args: [BASE_IMAGE, BUILD_IMAGE, PREBUILT]
    environment: {<<: *cluster, FLEETPOINT_NODE_ID: a}
    volumes: ["data-a:/data"]
    ports: ["127.0.0.1:7420:7420"]
  b:
    <<: *coordinator
    depends_on: [a]
    environment: {<<: *cluster, FLEETPOINT_NODE_ID: b}
    volumes: ["data-b:/data"]
    ports: ["127.0.0.1:7430:7420"]
  c:
    <<: *coordinator
    depends_on: [a]
    environment: {<<: *cluster, FLEETPOINT_NODE_ID: c}
    volumes: ["data-c:/data"]
    ports: ["127.0.0.1:7440:7420"]

  north:
    <<: *branch
    depends_on: [a]
    environment: {<<: *fleet, FLEETPOINT_NAME: north, FLEETPOINT_LABELS: app=bank}
  south:
    <<: *branch
    network_mode: service:north
    environment: {<<: *fleet, FLEETPOINT_NAME: south, FLEETPOINT_LABELS: app=bank}
  east:
    <<: *branch
    network_mode: service:north
    environment: {<<: *fleet, FLEETPOINT_NAME: east, FLEETPOINT_LABELS: app=bank}

  # Gives the dashboards something to show.
  operator:
    <<: *client
    depends_on: {north: {condition: service_healthy}, a: {condition: service_healthy}}
    environment: *fleet
    init: true
    healthcheck: {disable: true}
    entrypoint:
      - sh
      - -c
      - |
        while sleep 10; do
          java -jar /opt/fleetpoint.jar pause -l app=bank --gate transfers --reason snapshot -- sleep 1
          java -jar /opt/fleetpoint.jar run thread-dump -l app=bank
        done

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: ["./deploy/prometheus:/etc/prometheus:ro"]
    ports: ["127.0.0.1:9090:9090"]
  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/fleetpoint/dashboards/pauses.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/fleetpoint/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

volumes: {data-a: {}, data-b: {}, data-c: {}, bank: {}}
