# Add-ons for clusters that you have already. Give the hub an account in each cluster first:
#
#   slipway import staging --from-context YOUR-STAGING-CONTEXT
#   slipway import prod --from-context YOUR-PROD-CONTEXT
#
# Then `slipway diff` shows what this file would do, and `slipway up` does it. A clusterRef is the name of an import.
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  spokes:
  - {name: staging, clusterRef: {name: staging}, labels: {env: staging}}
  - {name: prod, clusterRef: {name: prod}, labels: {env: prod}}
  addOns:
  - name: identity
    clusterSelector: {} # Every spoke. To choose some: {matchLabels: {env: staging}}
    installNamespace: platform
    # In place of these manifests, you can give a folder, or a chart:
    #   helm: {chart: https://charts.jetstack.io/cert-manager, version: v1.21.1}
    manifests: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: identity}
      data: {cluster: "{{CLUSTER_NAME}}"}
