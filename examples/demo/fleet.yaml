# run.sh first applies an earlier form of this file: without the lines that end in "# new", and with 1.27 for 1.28.
apiVersion: v1
kind: Secret
metadata: {name: gateway-values}
stringData:
  values.yaml: "domain: not-yet-announced.example.com"
---
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: platform}
spec:
  spokes:
  # In a simulation, a cluster that the files do not create is simulated as one that exists already.
  - {name: canary, clusterRef: {name: canary}, labels: {env: canary, region: eu-west}}
  - {name: shop, clusterRef: {name: shop}}
  - {name: power, clusterRef: {name: power}}

  addOns:
  - name: gateway
    version: v1.28.0
    clusterSelector: {}
    installNamespace: gateway
    helm:
      chart: ../platform/charts/gateway
      valuesFiles: [../platform/values/common.yaml]
      values: {image: "nginxinc/nginx-unprivileged:1.28"}
    overrides:
    - clusterSelector: {matchLabels: {env: canary}}
      helm:
        valuesFrom: [{secretKeyRef: {name: gateway-values, key: values.yaml}}]
        values: {logLevel: debug}
    - clusterSelector: {matchLabels: {env: prod}}
      helm:
        values: {domain: "{{REGION}}.example.com", replicas: 2}
      variables: [{name: REGION, valueFrom: {clusterLabel: region}}]
    rollout:
      stages:
      - clusterSelector: {matchLabels: {env: canary}}
      - clusterSelector: {matchLabels: {env: prod}}
        maxConcurrent: 1
        approval: Manual # new
      onFailure: Rollback

  - name: kube-state-metrics
    version: v2.15.0
    clusterSelector: {}
    installNamespace: monitoring
    manifests: ../addons/kube-state-metrics.yaml

  - {name: guardrails, version: v1.2.0, clusterSelector: {}, manifests: ../addons/guardrails.yaml}

  - name: team-space
    version: v3.0.1
    clusterSelector: {matchLabels: {region: eu-west}}
    installNamespace: payments
    manifests: ../addons/team-space

  # It fails, since its port is outside the range that a cluster has for node ports.
  - name: log-collector # new
    version: v0.9.0 # new
    clusterSelector: {matchLabels: {region: eu-west}} # new
    installNamespace: logging # new
    manifests: ../addons/log-collector.yaml # new
