# A ROSA cluster with its roles and its network. WORKER_MACHINE_COUNT workers come on top of the default pools.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSARoleConfig
metadata:
  name: "${CLUSTER_NAME}"
spec:
  accountRoleConfig:
    prefix: "${ROLE_PREFIX}"
    version: "${OPENSHIFT_VERSION}"
  operatorRoleConfig:
    prefix: "${ROLE_PREFIX}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSANetwork
metadata:
  name: "${CLUSTER_NAME}"
spec:
  stackName: "${CLUSTER_NAME}"
  region: "${AWS_REGION}"
  cidrBlock: "${AWS_CIDR_BLOCK:=10.0.0.0/16}"
  availabilityZoneCount: ${AWS_ZONE_COUNT:=1}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata:
  name: "${CLUSTER_NAME}"
spec:
  rosaClusterName: "${CLUSTER_NAME}"
  version: "${OPENSHIFT_VERSION}"
  region: "${AWS_REGION}"
  rosaRoleConfigRef:
    name: "${CLUSTER_NAME}"
  rosaNetworkRef:
    name: "${CLUSTER_NAME}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSACluster
metadata:
  name: "${CLUSTER_NAME}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: "${CLUSTER_NAME}"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata:
  name: "${CLUSTER_NAME}-extra"
spec:
  nodePoolName: extra
  instanceType: "${AWS_NODE_MACHINE_TYPE:=m5.xlarge}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: "${CLUSTER_NAME}-extra"
spec:
  clusterName: "${CLUSTER_NAME}"
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    spec:
      clusterName: "${CLUSTER_NAME}"
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: "${CLUSTER_NAME}-extra"}
