apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  domain: {{ .Values.domain | quote }}
  default.conf: |
    server {
      listen 8080;
      server_name {{ .Values.domain }};
      error_log stderr {{ .Values.logLevel }};
      return 200 "$host\n";
    }
