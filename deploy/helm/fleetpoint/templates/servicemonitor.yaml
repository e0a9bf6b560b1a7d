{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "fleetpoint.name" . }}
  labels: {{ merge (include "fleetpoint.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{ include "fleetpoint.labels" . }}
  jobLabel: app.kubernetes.io/instance
  endpoints:
    # Only the peers' service has this port, and it lists the nodes that have no leader too.
    - port: metrics
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "fleetpoint.secret" . }}, key: metrics-token}
      tlsConfig:
        serverName: {{ include "fleetpoint.service" . }}
        ca: {secret: {name: {{ include "fleetpoint.tlsSecret" . }}, key: ca.crt}}
{{- end }}
