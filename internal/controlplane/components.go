package controlplane

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The names of the control plane components. They are also the names of the upstream programs.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

// Placement holds the addresses and paths at which a runtime runs a control plane.
type Placement struct {
	Host     string
	Port     int32
	EtcdPort int32
	// FilesDir holds the result of DeriveFiles.
	FilesDir string
	// DataDir holds etcd's data.
	DataDir string
	// Workers is copied from Spec.Workers.
	Workers bool
	// Pods is set if the components are pods, and nil if they are processes on one machine.
	Pods *Pods
}

// Pods says how components that are pods find each other.
type Pods struct {
	// Public is the API server's address for users and workers. Service is its host name for the other components.
	Public  State
	Service string
	// EtcdDomain is the domain of etcd's StatefulSet, which has a DNS name for each of the Members.
	EtcdDomain string
	Members    int
}

// The ports of an etcd in a pod.
const (
	EtcdClientPort = 2379
	EtcdPeerPort   = 2380
	EtcdHealthPort = 2381
)

// The environment variables that a pod's arguments refer to.
const (
	PodName = "POD_NAME"
	PodIP   = "POD_IP"
)

func serverURL(host string, port int32) string { return State{Host: host, Port: port}.Server() }

func (p Placement) etcdHosts() []string {
	if p.Pods == nil {
		return []string{p.Host}
	}
	var hosts []string
	for i := range p.Pods.Members {
		hosts = append(hosts, fmt.Sprintf("%s-%d.%s", Etcd, i, p.Pods.EtcdDomain))
	}
	return hosts
}

// EtcdURLs lists the client URLs of etcd's members.
func (p Placement) EtcdURLs() string {
	var urls []string
	for _, host := range p.etcdHosts() {
		urls = append(urls, serverURL(host, p.EtcdPort))
	}
	return strings.Join(urls, ",")
}

// InitialCluster lists the names and peer URLs of etcd's members, if those are pods.
func (p Placement) InitialCluster() string {
	var peers []string
	for i, host := range p.etcdHosts() {
		peers = append(peers, fmt.Sprintf("%s-%d=%s", Etcd, i, serverURL(host, EtcdPeerPort)))
	}
	return strings.Join(peers, ",")
}

func (p Placement) file(name string) string { return filepath.Join(p.FilesDir, name) }

func (p Placement) etcdMembershipArgs() []string {
	if p.Pods == nil {
		// etcd always listens for peers. It is given a random port, on which it requires a client certificate.
		return []string{"--advertise-client-urls=" + p.EtcdURLs(), "--listen-peer-urls=" + serverURL(p.Host, 0)}
	}
	own := "$(" + PodName + ")." + p.Pods.EtcdDomain
	return []string{
		"--name=$(" + PodName + ")",
		"--initial-cluster=" + p.InitialCluster(),
		"--advertise-client-urls=" + serverURL(own, p.EtcdPort),
		"--initial-advertise-peer-urls=" + serverURL(own, EtcdPeerPort),
		"--listen-peer-urls=" + serverURL(p.Host, EtcdPeerPort),
		fmt.Sprintf("--listen-metrics-urls=http://%s:%d", p.Host, EtcdHealthPort),
	}
}

// EtcdArgs are the arguments of a member of etcd.
func (p Placement) EtcdArgs() []string {
	return append(p.etcdMembershipArgs(),
		"--data-dir="+p.DataDir,
		"--listen-client-urls="+serverURL(p.Host, p.EtcdPort),
		"--peer-client-cert-auth",
		"--peer-trusted-ca-file="+p.file(EtcdCAFile),
		"--peer-cert-file="+p.file("etcd.crt"),
		"--peer-key-file="+p.file("etcd.key"),
		"--client-cert-auth",
		"--trusted-ca-file="+p.file(EtcdCAFile),
		"--cert-file="+p.file("etcd.crt"),
		"--key-file="+p.file("etcd.key"),
		"--enable-grpc-gateway=false",
		"--watch-progress-notify-interval=5s",
		"--log-level=warn",
	)
}

// APIServerArgs are the arguments of the API server.
func (p Placement) APIServerArgs() []string {
	advertised := p.Host
	if p.Pods != nil {
		advertised = "$(" + PodIP + ")"
	}
	args := []string{
		"--bind-address=" + p.Host,
		"--advertise-address=" + advertised,
		// Neither a loopback address nor a pod's address is a usable endpoint for the Service "kubernetes".
		"--endpoint-reconciler-type=none",
		fmt.Sprintf("--secure-port=%d", p.Port),
		"--tls-cert-file=" + p.file(ServingCertFile),
		"--tls-private-key-file=" + p.file(ServingKeyFile),
		"--client-ca-file=" + p.file(CAFile),
		"--authorization-mode=Node,RBAC",
		"--enable-admission-plugins=NodeRestriction",
		"--allow-privileged",
		"--etcd-servers=" + p.EtcdURLs(),
		"--etcd-cafile=" + p.file(EtcdCAFile),
		"--etcd-certfile=" + p.file(EtcdClientCertFile),
		"--etcd-keyfile=" + p.file(EtcdClientKeyFile),
		"--service-cluster-ip-range=" + ServiceRange,
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=" + p.file("sa.pub"),
		"--service-account-signing-key-file=" + p.file(SigningKeyFile),
		"--requestheader-client-ca-file=" + p.file("front-proxy-ca.crt"),
		"--requestheader-allowed-names=" + frontProxyClient,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file=" + p.file("front-proxy-client.crt"),
		"--proxy-client-key-file=" + p.file("front-proxy-client.key"),
		"--profiling=false",
		// Otherwise any open watch delays a stop by a minute.
		"--shutdown-watch-termination-grace-period=1s",
	}
	if len(p.anonymousPaths()) == 0 {
		return append(args, "--anonymous-auth=false")
	}
	args = append(args, "--authentication-config="+p.file(authenticationFile))
	if !p.Workers {
		return args
	}
	return append(args,
		"--enable-bootstrap-token-auth",
		"--kubelet-client-certificate="+p.file("kubelet-client.crt"),
		"--kubelet-client-key="+p.file("kubelet-client.key"),
		"--kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname")
}

// ControllerManagerArgs are the arguments of the controller manager.
func (p Placement) ControllerManagerArgs() []string {
	args := []string{
		"--kubeconfig=" + p.file("controller-manager.kubeconfig"),
		"--secure-port=0",
		p.leaderElectionArg(),
		"--root-ca-file=" + p.file(CAFile),
		"--cluster-signing-cert-file=" + p.file(CAFile),
		"--cluster-signing-key-file=" + p.file("ca.key"),
		"--service-account-private-key-file=" + p.file(SigningKeyFile),
		"--kube-api-qps=200",
		"--kube-api-burst=400",
	}
	if !p.Workers {
		return args
	}
	return append(args,
		"--controllers=*,bootstrapsigner,tokencleaner",
		"--allocate-node-cidrs",
		"--cluster-cidr="+PodRange,
		"--service-cluster-ip-range="+ServiceRange,
	)
}

// SchedulerArgs are the arguments of the scheduler.
func (p Placement) SchedulerArgs() []string {
	return []string{"--kubeconfig=" + p.file("scheduler.kubeconfig"), "--secure-port=0", p.leaderElectionArg()}
}

// leaderElectionArg enables leader election for pods. Even a single replica needs it, because a rollout starts the new
// pod before the old one ends.
func (p Placement) leaderElectionArg() string { return fmt.Sprint("--leader-elect=", p.Pods != nil) }
