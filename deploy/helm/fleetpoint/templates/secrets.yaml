{{- if not .Values.existingSecret }}
{{- $old := lookup "v1" "Secret" .Release.Namespace (include "fleetpoint.secret" .) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "fleetpoint.secret" . }}
  labels: {{ include "fleetpoint.labels" . }}
data:
  {{- if $old }}
  {{- toYaml $old.data | nindent 2 }}
  {{- else }}
  {{- $tokens := list }}
  {{- range $name, $role := dict "agent" "agent" "metrics" "viewer" "diagnostics" "diagnostics" "operator" "operator" "admin" "admin" }}
  {{- $token := randAlphaNum 40 }}
  {{- $tokens = append $tokens (dict "name" $name "role" $role "token" $token) }}
  {{ $name }}-token: {{ b64enc $token }}
  {{- end }}
  tokens.yaml: {{ dict "tokens" $tokens | toYaml | b64enc }}
  cluster-secret: {{ randAlphaNum 40 | b64enc }}
  {{- end }}
{{- end }}
{{- if not .Values.tls.existingSecret }}
{{- $old := lookup "v1" "Secret" .Release.Namespace (include "fleetpoint.tlsSecret" .) }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ include "fleetpoint.tlsSecret" . }}
  labels: {{ include "fleetpoint.labels" . }}
data:
  {{- if $old }}
  {{- toYaml $old.data | nindent 2 }}
  {{- else }}
  {{- $name := include "fleetpoint.name" . }}
  {{- $service := include "fleetpoint.service" . }}
  {{- $ca := genCA "fleetpoint" 3650 }}
  {{- $names := list "localhost" $name (printf "%s.%s" $name .Release.Namespace) $service (printf "%s.%s" $service .Values.clusterDomain) (printf "*.%s" (include "fleetpoint.domain" .)) }}
  {{- $node := genSignedCert $name nil $names 3650 $ca }}
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $node.Cert }}
  tls.key: {{ b64enc $node.Key }}
  {{- end }}
{{- end }}
