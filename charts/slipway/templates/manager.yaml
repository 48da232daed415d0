{{- if ne .Release.Namespace "slipway-system" }}
{{- fail "install it with --namespace slipway-system, where the command line looks for it" }}
{{- end }}
{{- if and .Values.domains.hosted (not .Values.domains.powervs) }}
{{- fail "domains.hosted needs domains.powervs" }}
{{- end }}
{{- if and .Values.domains.hosted (semverCompare "<1.32.0-0" .Capabilities.KubeVersion.Version) }}
{{- fail (print "domains.hosted needs Kubernetes 1.32 or later, and this cluster has " .Capabilities.KubeVersion.Version) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: slipway-manager
  labels: { {{- include "slipway.labels" . -}} }
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: { {{- include "slipway.labels" . -}} }
  template:
    metadata:
      labels: { {{- include "slipway.labels" . -}} }
    spec:
      serviceAccountName: slipway-manager
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: { {{- include "slipway.labels" . -}} }
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: manager
        image: {{ required "set image to one that was built from the Dockerfile" .Values.image | quote }}
        args:
        - --domains={{ omit (include "slipway.domains" . | fromYaml) "rosa" | keys | sortAlpha | join "," }}
        - --feature-gates=ROSA={{ .Values.featureGates.ROSA }}
        - --hub-id={{ .Values.hubID }}
        - {{ print "--admin-namespaces=" (join "," .Values.adminNamespaces) | toJson }}
        - --forbid-cross-namespace-secrets={{ .Values.forbidCrossNamespaceSecrets }}
        - --forbid-loopback-sources={{ .Values.forbidLoopbackSources }}
        - --klusterlet-delivery={{ .Values.klusterletDelivery }}
        - {{ print "--image-registry=" .Values.hosted.imageRegistry | toJson }}
        - {{ print "--image-pull-secret=" .Values.hosted.imagePullSecret | toJson }}
        - {{ print "--cloud-controller-image=" .Values.hosted.cloudControllerImage | toJson }}
        - {{ print "--manager-image=" .Values.image | toJson }}
        {{- range .Values.imagePullSecrets }}
        - {{ print "--manager-image-pull-secret=" .name | toJson }}
        {{- end }}
        env: {{ toJson .Values.env }}
        envFrom: {{ toJson .Values.envFrom }}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        - {name: webhooks, containerPort: 8082}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          initialDelaySeconds: 15
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
        resources: {{ toJson .Values.resources }}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {sizeLimit: 16Mi}}]
{{- if .Values.domains.fleet }}
---
# Git servers report pushes here. Expose it with an Ingress of your own.
apiVersion: v1
kind: Service
metadata: {name: slipway-webhooks}
spec:
  selector: { {{- include "slipway.labels" . -}} }
  ports: [{name: http, port: 80, targetPort: 8082}]
{{- end }}
