#!/usr/bin/env bash
# Builds what TestARealWorker boots, in the folder $1: a Debian disk with cloud-init, containerd, kubeadm and the kubelet,
# its kernel, the programs of a control plane of the same version, and the files of a base image for containers.
# It needs root, mmdebstrap, e2fsprogs and micromamba. Further arguments go to mmdebstrap, such as a mirror.
set -euo pipefail
out=$(realpath -m "$1")
shift
root=$out/root
rm -rf "$root"
mkdir -p "$out"

micromamba create --yes --quiet --prefix "$out/kubernetes" --channel conda-forge \
  kubernetes-node=1.34.3 kubernetes-server=1.34.3

mmdebstrap --quiet --variant=extract --include=busybox-static,conntrack,iptables bookworm "$out/base.tar" "$@"
mmdebstrap --quiet --variant=essential bookworm "$root" "$@" \
  --include=linux-image-cloud-amd64,systemd-sysv,dbus,udev,kmod,cloud-init,containerd,containernetworking-plugins,iptables
cp "$out"/kubernetes/bin/{kubeadm,kubelet} "$root/usr/bin"

write() { install -D -m 644 /dev/stdin "$root/$1"; }

# The test process is the gateway, the source of the user data, and the registry.
write etc/systemd/network/worker.network <<'END'
[Match]
Name=en*
[Network]
Address=192.168.50.2/24
Gateway=192.168.50.1
END
write etc/cloud/cloud.cfg.d/90-worker.cfg <<'END'
datasource_list: [NoCloud]
network: {config: disabled}
manage_etc_hosts: true
locale: false
resize_rootfs: false
ssh_genkeytypes: []
END
write etc/resolv.conf </dev/null
write etc/containerd/config.toml <<'END'
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "192.168.50.1:5000/pause:1"
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}
registry = {config_path = "/etc/containerd/registries"}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {SystemdCgroup = true}
END
write etc/containerd/registries/192.168.50.1:5000/hosts.toml <<<'[host."http://192.168.50.1:5000"]'

# The first Node of a cluster gets this range for its pods.
write etc/cni/net.d/bridge.conflist <<'END'
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "isDefaultGateway": true, "ipMasq": true,
  "ipam": {"type": "host-local", "subnet": "10.132.0.0/24"}}]}
END
write etc/modules-load.d/kubernetes.conf <<<$'overlay\nbr_netfilter'
write etc/sysctl.d/kubernetes.conf <<<'net.ipv4.ip_forward = 1'

# kubeadm writes these files, and then starts the service.
write etc/systemd/system/kubelet.service <<'END'
[Service]
EnvironmentFile=/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
Restart=always
END
chroot "$root" systemctl --quiet enable systemd-networkd.service

cp "$root"/boot/vmlinuz-* "$out/kernel"
cp "$root"/boot/initrd.img-* "$out/initrd"
mke2fs -q -F -t ext4 -d "$root" "$out/disk.partial" 6G
rm -rf "$root"
mv "$out/disk.partial" "$out/disk"
