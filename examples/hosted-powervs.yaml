# A cluster whose control plane the hub runs, with two PowerVS workers and a DNS record for its ingress.
# Try it against a simulated cloud, in a new home:
#
#   slipway up --simulate -f examples/hosted-powervs.yaml
#
# docs/reference/hosted-clusters.md lists the prerequisites, and the permissions that each API key needs.
apiVersion: v1
kind: Secret
metadata: {name: power-cloud-controller}
stringData: {ibmcloud_api_key: replace-me-cloud-controller}
---
apiVersion: v1
kind: Secret
metadata: {name: power-node-pools}
stringData: {ibmcloud_api_key: replace-me-node-pools}
---
apiVersion: v1
kind: Secret
metadata: {name: power-ingress}
stringData: {ibmcloud_api_key: replace-me-ingress}
---
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {name: power, labels: {env: prod}}
spec:
  platform:
    type: PowerVS
    powervs:
      accountID: 0123456789abcdef0123456789abcdef
      resourceGroup: Default
      region: dal
      zone: dal10
      serviceInstanceID: 3229a94c-af54-4212-bf60-6202b6fd0a07
      subnet: {name: workers}
      vpc: {name: power, region: us-south, subnet: power-1}
      kubeCloudControllerCreds: {name: power-cloud-controller}
      nodePoolManagementCreds: {name: power-node-pools}
      ingressOperatorCloudCreds: {name: power-ingress}
  dns: {baseDomain: example.com}
  # Slipway publishes *.apps.power.example.com for this Service, which is part of the add-on "router".
  ingress:
    service: {namespace: ingress, name: router}
---
apiVersion: slipway.dev/v1alpha1
kind: NodePool
metadata: {name: power-workers}
spec:
  clusterName: power
  replicas: 2
  management: {autoRepair: true}
  platform:
    type: PowerVS
    powervs:
      imageImport: {bucket: my-public-images, object: node.ova.gz, region: us-south}
      processors: "0.5"
      memoryGiB: 32
---
# Real workers also need a network plugin. Install it as one more add-on.
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  addOns:
  - {name: router, manifests: ./addons/router.yaml}
  - {name: kube-state-metrics, version: v2.15.0, manifests: ./addons/kube-state-metrics.yaml}
  spokes:
  - name: power
    clusterRef: {name: power}
    addOns:
    - {name: router, installNamespace: ingress}
    - {name: kube-state-metrics, installNamespace: metrics}
