{{- define "fleetpoint.name" -}}{{ .Release.Name | trunc 50 | trimSuffix "-" }}{{- end }}
{{- define "fleetpoint.service" -}}{{ include "fleetpoint.name" . }}.{{ .Release.Namespace }}.svc{{- end }}
{{- define "fleetpoint.domain" -}}{{ include "fleetpoint.name" . }}-peers.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}{{- end }}
{{- define "fleetpoint.secret" -}}{{ .Values.existingSecret | default (include "fleetpoint.name" .) }}{{- end }}
{{- define "fleetpoint.tlsSecret" -}}{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "fleetpoint.name" .)) }}{{- end }}

{{- define "fleetpoint.labels" -}}
{app.kubernetes.io/name: fleetpoint, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
{{- end }}

{{- define "fleetpoint.peers" -}}
{{- $peers := list }}
{{- range until (int .Values.replicas) }}
{{- $pod := printf "%s-%d" (include "fleetpoint.name" $) . }}
{{- $peers = append $peers (printf "%s=%s.%s:7421" $pod $pod (include "fleetpoint.domain" $)) }}
{{- end }}
{{- join "," $peers }}
{{- end }}
