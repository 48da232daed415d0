# The image of slipway-manager. No image is published, so build the Dockerfile, push the image, and name it here.
image: ""
imagePullSecrets: []
# The replicas share the spokes. One of them is the leader, and runs the other controllers too.
replicas: 2

# The hub's ID, which goes into the owner labels and tags of everything that the hub creates.
# If it is empty, the hub chooses a random ID. The ID cannot change later.
hubID: ""

# A domain is a group of controllers. The chart installs CRDs and RBAC only for the domains that are enabled.
domains:
  # FleetConfig, Hub, Spoke and add-ons.
  fleet: true
  # The PowerVS provider. Leave it off if Cluster API's IBM Cloud provider is installed.
  powervs: false
  # HostedCluster and NodePool. This domain needs powervs.
  hosted: false
featureGates:
  # The ROSA provider. Leave it off if Cluster API's AWS provider is installed.
  ROSA: false

# Allows fleets to use Klusterlet delivery. The manager then gets the permissions to install Open Cluster Management,
# which amount to those of a cluster administrator.
klusterletDelivery: true
# Allows fleets to have hubAddOns. The manager may then write Deployments and RBAC objects in every namespace.
allowHubAddOns: false

# Hosted control planes.
hosted:
  # A mirror to use in place of registry.k8s.io.
  imageRegistry: ""
  # A Secret in slipway-system with which the control planes' pods pull their images. Workers do not get it.
  imagePullSecret: ""
  # An image of IBM's cloud controller manager, to use in place of the one in that registry.
  cloudControllerImage: ""
  # The ServiceAccount of Cluster API's kubeadm bootstrap provider, which has to read HostedControlPlanes.
  kubeadmBootstrapServiceAccount:
    namespace: capi-kubeadm-bootstrap-system
    name: capi-kubeadm-bootstrap-manager

# The namespaces in which only administrators can write, besides slipway-system. Every other namespace is a team's,
# whose fleets reach only their own clusters and those that are shared with them.
adminNamespaces: [default]
# Allows a spoke to use only the kubeconfig Secrets in its own namespace.
forbidCrossNamespaceSecrets: false
# Refuses add-on sources on the manager pod's loopback interface.
forbidLoopbackSources: true
# Makes the manager an administrator of this cluster. A spoke with kubeconfig.inCluster needs this.
hubAsSpoke: false

# Add-on definitions that a spoke of any FleetConfig can enable by name.
defaultAddOns: []
# - {name: baseline, version: v1.0.0, manifests: "oci://registry.example.com/baseline:v1.0.0"}

# The spec of the FleetConfig slipway-system/fleet. If you empty this value later, its add-ons are uninstalled once you
# approve that with `slipway approve`.
fleetConfig: {}

# The manager's environment and ServiceAccount annotations, for the hub's own cloud credentials, endpoints and proxy.
env: []
envFrom: []
serviceAccountAnnotations: {}

# Objects for the Prometheus Operator and for Grafana.
monitoring:
  # A PodMonitor that scrapes the manager.
  podMonitor: false
  # A PrometheusRule with the alerts in monitoring/alerts.yaml.
  prometheusRule: false
  # A ConfigMap with monitoring/dashboard.json, and with the label grafana_dashboard that Grafana's sidecar looks for.
  dashboard: false
  # Labels for all three, such as the one by which your Prometheus selects them.
  labels: {}

# The resources and the scheduling of the manager's pods.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 2Gi}
nodeSelector: {}
tolerations: []
