# A hosted control plane with workers on PowerVS. Create the Secret with the key ibmcloud_api_key first.
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  version: "${KUBERNETES_VERSION}"
  controlPlane:
    replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  platform:
    type: PowerVS
    powervs:
      resourceGroup: "${IBMCLOUD_RESOURCE_GROUP:=Default}"
      zone: "${IBMPOWERVS_ZONE}"
      createInfra:
        secretRef:
          name: "${IBMCLOUD_SECRET:=ibm-admin}"
  dns:
    baseDomain: "${BASE_DOMAIN}"
---
apiVersion: slipway.dev/v1alpha1
kind: NodePool
metadata:
  name: "${CLUSTER_NAME}-workers"
spec:
  clusterName: "${CLUSTER_NAME}"
  replicas: ${WORKER_MACHINE_COUNT}
  platform:
    type: PowerVS
    powervs:
      imageImport:
        bucket: "${IBMPOWERVS_IMAGE_BUCKET}"
        object: "${IBMPOWERVS_IMAGE_OBJECT}"
        region: "${IBMPOWERVS_IMAGE_REGION}"
