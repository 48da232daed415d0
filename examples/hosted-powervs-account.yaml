# A hosted cluster with a PowerVS worker, in an account that has only a resource group and a DNS zone.
# Try it against a simulated cloud, in a new home:
#
#   slipway up --simulate -f examples/hosted-powervs-account.yaml
#
# docs/reference/hosted-account.md lists what Slipway builds, and the permissions that the API key needs.
apiVersion: v1
kind: Secret
metadata: {name: ibm-admin}
stringData: {ibmcloud_api_key: replace-me}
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
  dns: {baseDomain: example.com}
  ingress:
    service: {namespace: ingress, name: router}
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
      imageImport: {bucket: my-public-images, object: node.ova.gz, region: us-south}
---
# Real workers also need a network plugin. Install it as one more add-on.
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  addOns: [{name: router, manifests: ./addons/router.yaml}]
  spokes:
  - name: power
    clusterRef: {name: power}
    addOns: [{name: router, installNamespace: ingress}]
