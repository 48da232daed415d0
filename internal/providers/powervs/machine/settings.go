package machine

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// Size returns a machine's processors and memory, with their defaults.
func Size(spec powervsv1.IBMPowerVSMachineSpec) ibm.VMSettings {
	size := ibm.VMSettings{
		ProcessorType: cmp.Or(spec.ProcessorType, "Shared"),
		MemoryGiB:     float64(cmp.Or(spec.MemoryGiB, 2)),
	}
	switch {
	case spec.Processors != nil:
		size.Processors, _ = strconv.ParseFloat(spec.Processors.String(), 64) // Admission has checked the value.
	case size.ProcessorType == "Dedicated":
		size.Processors = 1
	default:
		size.Processors = 0.25
	}
	return size
}

// vmSettings gathers everything that a new VM is created from.
func (m *machineReconcile) vmSettings(ctx context.Context, place ibm.Place) (ibm.VMSettings, error) {
	parentTerminating := m.infra.DeletionTimestamp != nil || m.machine.DeletionTimestamp != nil
	if err := rules.CheckMayCreateVM(m.object.Spec.ProviderID, parentTerminating); err != nil {
		return ibm.VMSettings{}, err
	}

	settings := Size(m.object.Spec)
	settings.SSHKey = m.object.Spec.SSHKey
	// Look everything up, so that a mistake in one setting is reported while another is still awaited.
	var imageErr, networkErr, systemTypeErr, userDataErr error
	settings.Image, imageErr = m.imageID(ctx, place)
	settings.Network, networkErr = m.networkID(ctx, place)
	settings.SystemType, systemTypeErr = m.systemType(ctx, place.Zone)
	settings.UserData, userDataErr = m.userData(ctx)
	return settings, m.tracker.WorstError(imageErr, networkErr, systemTypeErr, userDataErr)
}

func (m *machineReconcile) imageID(ctx context.Context, place ibm.Place) (string, error) {
	reference := m.object.Spec.Image
	if imageRef := m.object.Spec.ImageRef; imageRef != nil {
		var image powervsv1.IBMPowerVSImage
		if err := m.getIfExists(ctx, imageRef.Name, &image); err != nil {
			return "", err
		}
		if !image.Status.Ready || image.DeletionTimestamp != nil {
			return "", lifecycle.Waiting("WaitingForImage", "waiting for IBMPowerVSImage %s", imageRef.Name)
		}
		reference = powervsv1.Reference{ID: image.Status.ImageID}
	}

	image, err := lookup.Find(ctx, m.tracker.Cloud, ibm.Image, place, reference)
	if err != nil {
		return "", err
	}
	return image.ID, rules.CheckReady(image)
}

func (m *machineReconcile) networkID(ctx context.Context, place ibm.Place) (string, error) {
	reference := cmp.Or(m.object.Spec.Network, powervsv1.Reference{ID: m.infra.Status.Network.ID}, m.infra.Spec.Network)
	if reference == (powervsv1.Reference{}) {
		return "", lifecycle.Stalled("NoNetwork",
			"neither it nor IBMPowerVSCluster %s has a spec.network", m.infra.Name)
	}
	network, err := lookup.Find(ctx, m.tracker.Cloud, ibm.Network, place, reference)
	if err != nil {
		return "", err
	}
	return network.ID, nil
}

func (m *machineReconcile) systemType(ctx context.Context, zone string) (string, error) {
	datacenter, err := m.tracker.Cloud.Datacenter(ctx, zone)
	if err != nil {
		return "", err
	}
	return rules.ChooseSystemType(m.object.Spec.SystemType, zone, datacenter.Systems)
}

func (m *machineReconcile) userData(ctx context.Context) ([]byte, error) {
	const reasonWaiting = "WaitingForBootstrapData"
	name := ptr.Deref(m.machine.Spec.Bootstrap.DataSecretName, "")
	if name == "" {
		message := "waiting for the bootstrap data of Machine " + m.machine.Name
		config := meta.FindStatusCondition(m.machine.Status.Conditions, clusterv1.MachineBootstrapConfigReadyCondition)
		if config != nil && config.Message != "" {
			message += ": " + strings.Join(strings.Fields(config.Message), " ")
		}
		return nil, lifecycle.Waiting(reasonWaiting, "%s", message)
	}

	var secret corev1.Secret
	if err := m.getIfExists(ctx, name, &secret); err != nil {
		return nil, err
	}
	if !lifecycle.Exists(&secret) {
		return nil, lifecycle.Waiting(reasonWaiting, "waiting for Secret %s, which holds its bootstrap data", name)
	}
	if len(secret.Data["value"]) == 0 {
		return nil, lifecycle.Stalled("NoBootstrapData", "Secret %s needs the key value, with the VM's user data", name)
	}
	if m.infra.Spec.Ignition != nil {
		return m.ignitionPointer(ctx, secret.Data["value"])
	}
	return secret.Data["value"], nil
}
