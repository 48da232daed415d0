apiVersion: v1
kind: Secret
metadata: {name: ibmcloud}
stringData: {ibmcloud_api_key: replace-me}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: batch}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSCluster, name: batch}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSCluster
metadata:
  name: batch
  annotations: {powervs.cluster.x-k8s.io/create-infra: "true"}
spec:
  credentialsSecretRef: {name: ibmcloud}
  resourceGroup: {name: Default}
  zone: dal10
  vpc: {region: us-south}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSImage
metadata: {name: batch-node}
spec:
  clusterName: batch
  bucket: my-public-images
  object: node.ova.gz
  region: us-south
---
apiVersion: v1
kind: Secret
metadata: {name: batch-user-data}
stringData:
  value: |
    #cloud-config
    final_message: up
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: batch-control-plane
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  clusterName: batch
  bootstrap: {dataSecretName: batch-user-data}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachine, name: batch-control-plane}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSMachine
metadata: {name: batch-control-plane}
spec:
  imageRef: {name: batch-node}
  sshKey: my-key
  processors: "0.5"
  memoryGiB: 8
