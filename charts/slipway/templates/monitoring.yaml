{{- /* `helm upgrade --reuse-values` from a release without these values has none. */}}
{{- $monitoring := .Values.monitoring | default dict }}
{{- $labels := $monitoring.labels | default dict }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: slipway-manager
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: { {{- include "slipway.labels" . -}} }
  podMetricsEndpoints: [{port: metrics}]
{{- end }}
{{- if $monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: slipway-manager
  labels: {{ toJson $labels }}
spec: {{ .Files.Get "monitoring/alerts.yaml" | fromYaml | toJson }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: slipway-dashboard
  labels: {{ merge (dict) $labels (dict "grafana_dashboard" "1") | toJson }}
data:
  slipway.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
