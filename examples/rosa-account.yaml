# A ROSA cluster with an add-on, in an AWS account that has nothing yet. Try it against a simulated cloud, in a new home:
#
#   slipway up --simulate --feature-gates=ROSA=true -f examples/rosa-account.yaml
#
# For a real one, enable ROSA in the AWS console, and set OCM_TOKEN and AWS_PROFILE. See docs/reference/rosa-account.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAOCMRoleConfig
metadata: {name: account}
spec:
  profile: NoConsole
  deletionPolicy: Delete # Leave this out if other people's clusters will need the role too.
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSARoleConfig
metadata: {name: shop}
spec:
  accountRoleConfig: {prefix: shop, version: 4.19.3}
  operatorRoleConfig: {prefix: shop}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSANetwork
metadata: {name: shop}
spec:
  stackName: shop
  region: eu-west-1
  cidrBlock: 10.8.0.0/16
  availabilityZoneCount: 2
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata: {name: shop}
spec:
  rosaClusterName: shop
  version: 4.19.3
  region: eu-west-1
  rosaRoleConfigRef: {name: shop}
  rosaNetworkRef: {name: shop}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSACluster
metadata: {name: shop}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: shop}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: shop}
---
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  addOns:
  - {name: kube-state-metrics, version: v2.15.0, manifests: ./addons/kube-state-metrics.yaml}
  spokes:
  - name: shop
    clusterRef: {name: shop}
    addOns: [{name: kube-state-metrics, installNamespace: metrics}]
