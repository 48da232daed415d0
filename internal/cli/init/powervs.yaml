# A network and two machines on IBM Power Virtual Server, as Cluster API's objects.
# The machines become a cluster through your user data. For a whole cluster, see `slipway init hosted`.
#
# 1. Set IBMCLOUD_API_KEY.
# 2. Change the lines that are marked.
# 3. Run `slipway doctor`, `diff` and `up` on this file.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: power}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSCluster, name: power}
---
# A workspace with a DHCP network, a VPC with a load balancer, and a transit gateway between the two.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSCluster
metadata:
  name: power
  annotations: {powervs.cluster.x-k8s.io/create-infra: "true"}
spec:
  resourceGroup: {name: Default}
  zone: dal10
  vpc: {region: us-south}
---
# Change this to your own image in Object Storage.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSImage
metadata: {name: power}
spec: {clusterName: power, bucket: my-public-images, object: node.ova.gz, region: us-south}
---
# Change this to what each machine runs at its first boot.
apiVersion: v1
kind: Secret
metadata: {name: power-user-data}
stringData:
  value: |
    #cloud-config
    final_message: up
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSMachineTemplate
metadata: {name: power}
spec:
  template:
    spec:
      imageRef: {name: power}
      sshKey: my-key # Change this to the name of a key in your account.
      processors: "0.5"
      memoryGiB: 8
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: power}
spec:
  clusterName: power
  replicas: 2
  selector: {}
  template:
    spec:
      clusterName: power
      bootstrap: {dataSecretName: power-user-data}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachineTemplate, name: power}
