{{- $password := .Values.password | default (randAlphaNum 20) }}
apiVersion: v1
kind: Secret
metadata: {name: shop}
data:
  password: {{ b64enc $password }}
  {{- range $key := list "greeting" "apiToken" }}
  {{- with get $.Values $key }}
  {{ $key }}: {{ b64enc . }}
  {{- end }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels: {app: shop}
      annotations: {checksum: {{ sha256sum $password | quote }}}
    spec:
      containers:
      - name: shop
        image: registry.invalid/shop:{{ .Chart.Version }}
        env:
        - {name: DEBUG, value: {{ .Values.debug | default false | quote }}}
