# A ROSA cluster with two workers and an add-on, in an AWS account that has nothing yet.
#
# 1. Enable ROSA in the AWS console, and set AWS_PROFILE and OCM_TOKEN.
# 2. Choose your own name in place of "shop", and a region and a version.
# 3. Run `slipway doctor`, `diff` and `up` on this file, each with --feature-gates=ROSA=true.

# Links the AWS account to your Red Hat organization. Remove this if it is linked already.
# The role outlives this file, because other clusters may need it. `deletionPolicy: Delete` changes that.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAOCMRoleConfig
metadata: {name: account}
spec: {profile: NoConsole}
---
# The cluster's IAM roles and its OIDC provider.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSARoleConfig
metadata: {name: shop}
spec:
  accountRoleConfig: {prefix: shop, version: 4.19.3}
  operatorRoleConfig: {prefix: shop}
---
# A VPC. Each zone gets a NAT gateway, which is billed by the hour.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSANetwork
metadata: {name: shop}
spec:
  stackName: shop
  region: eu-west-1
  cidrBlock: 10.0.0.0/16
  availabilityZoneCount: 1 # Use 3 for production. This cannot change later.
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
  spokes:
  - {name: shop, clusterRef: {name: shop}, labels: {env: staging}}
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
