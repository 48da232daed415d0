apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, labels: {env: prod, region: eu-west}}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: shop}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: shop}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSACluster
metadata: {name: shop}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata: {name: shop}
spec:
  rosaClusterName: shop
  version: 4.19.3
  region: eu-west-1
  availabilityZones: [eu-west-1a]
  subnets: [subnet-0a1b2c3d4e5f60001, subnet-0a1b2c3d4e5f60002]
  network: {machineCIDR: 10.0.0.0/16}
  oidcID: 2a3b4c5d6e7f8g9h0i1j2k3l4m5n6o7p
  installerRoleARN: arn:aws:iam::123456789012:role/shop-HCP-ROSA-Installer-Role
  supportRoleARN: arn:aws:iam::123456789012:role/shop-HCP-ROSA-Support-Role
  workerRoleARN: arn:aws:iam::123456789012:role/shop-HCP-ROSA-Worker-Role
  rolesRef:
    ingressARN: arn:aws:iam::123456789012:role/shop-openshift-ingress-operator-cloud-credentials
    imageRegistryARN: arn:aws:iam::123456789012:role/shop-openshift-image-registry-installer-cloud-credentials
    storageARN: arn:aws:iam::123456789012:role/shop-openshift-cluster-csi-drivers-ebs-cloud-credentials
    networkARN: arn:aws:iam::123456789012:role/shop-openshift-cloud-network-config-controller-cloud-credentials
    kubeCloudControllerARN: arn:aws:iam::123456789012:role/shop-kube-system-kube-controller-manager
    nodePoolManagementARN: arn:aws:iam::123456789012:role/shop-kube-system-capa-controller-manager
    controlPlaneOperatorARN: arn:aws:iam::123456789012:role/shop-kube-system-control-plane-operator
    kmsProviderARN: arn:aws:iam::123456789012:role/shop-kube-system-kms-provider
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: shop-checkout}
spec:
  clusterName: shop
  replicas: 3
  template:
    spec:
      clusterName: shop
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: shop-checkout}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata: {name: shop-checkout}
spec:
  nodePoolName: checkout
  instanceType: m6i.xlarge
  subnet: subnet-0a1b2c3d4e5f60002
  labels: {team: payments}
