apiVersion: v1
kind: Service
metadata:
  name: {{ include "fleetpoint.name" . }}
  labels: {{ include "fleetpoint.labels" . }}
spec:
  selector: {{ include "fleetpoint.labels" . }}
  ports:
    - {name: https, port: 7420}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fleetpoint.name" . }}-peers
  labels: {{ include "fleetpoint.labels" . }}
spec:
  clusterIP: None
  # The nodes must find each other in order to become ready.
  publishNotReadyAddresses: true
  selector: {{ include "fleetpoint.labels" . }}
  ports:
    - {name: metrics, port: 7420}
    - {name: raft, port: 7421}
    - {name: grid, port: 7422}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "fleetpoint.name" . }}
  labels: {{ include "fleetpoint.labels" . }}
spec:
  podSelector:
    matchLabels: {{ include "fleetpoint.labels" . }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson .Values.networkPolicy.clients }}
      ports: [{port: 7420}]
    # Hazelcast's free edition has no authentication, so this rule is what keeps strangers out of it.
    - from:
        - podSelector:
            matchLabels: {{ include "fleetpoint.labels" . }}
      ports: [{port: 7420}, {port: 7421}, {port: 7422}]
{{- end }}
