{{- define "slipway.labels" -}}
app.kubernetes.io/name: slipway-manager
{{- end }}

{{/* Maps each enabled domain to the globs that match the files of its CRDs. */}}
{{- define "slipway.domains" -}}
{{- if .Values.domains.fleet }}fleet: ["fleetconfig.*", "*_gitsyncs.yaml"]{{ end }}
{{ if .Values.domains.hosted }}hosted: ["*_hosted*", "*_nodepools.yaml"]{{ end }}
{{ if .Values.domains.powervs }}powervs: ["*_ibmpowervs*"]{{ end }}
{{ if .Values.featureGates.ROSA }}rosa: ["*_rosa*", "*_awscluster*"]{{ end }}
{{- end }}
