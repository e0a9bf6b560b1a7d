apiVersion: 1
providers:
  - name: Fleetpoint
    folder: Fleetpoint
    type: file
    options: {path: /etc/fleetpoint/dashboards}
