{{- range $name, $event := dict "seed" "pre-install" "migrate" "pre-upgrade" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations: {helm.sh/hook: {{ $event }}}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "registry.invalid/{{ $name }}:1"}]
{{- end }}
