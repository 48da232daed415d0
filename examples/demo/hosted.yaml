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
metadata: {name: power, labels: {env: prod, region: us-south}}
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
