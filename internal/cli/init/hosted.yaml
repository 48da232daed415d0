# A control plane that the hub runs, with a worker on IBM Power Virtual Server, and an add-on.
# The account needs only a resource group and a DNS zone in Cloud Internet Services. Slipway builds the rest.
#
# 1. Install Slipway in a management cluster, with domains.hosted. Real workers cannot reach a hub on your machine.
# 2. Change the lines that are marked.
# 3. Run `slipway doctor`, `diff` and `up` on this file, each with --context for that cluster.

# The key that builds everything. It never reaches the cluster. Encrypt it with SOPS before you commit it.
apiVersion: v1
kind: Secret
metadata: {name: ibm-admin}
stringData:
  ibmcloud_api_key: replace-me # Change this.
---
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {name: power}
spec:
  platform:
    type: PowerVS
    powervs:
      resourceGroup: Default
      zone: dal10
      createInfra: {secretRef: {name: ibm-admin}}
  dns:
    baseDomain: example.com # Change this.
---
apiVersion: slipway.dev/v1alpha1
kind: NodePool
metadata: {name: power-workers}
spec:
  clusterName: power
  replicas: 1
  platform:
    type: PowerVS
    powervs:
      # Change this to an image with cloud-init, containerd, the kubelet and kubeadm.
      imageImport: {bucket: my-public-images, object: node.ova.gz, region: us-south}
---
# Real workers also need a network plugin. Install it as one more add-on.
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  spokes:
  - {name: power, clusterRef: {name: power}, labels: {env: staging}}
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
