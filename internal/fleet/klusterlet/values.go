package klusterlet

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// valuesOf merges and validates the klusterlet values in a Spoke's spec and in its ConfigMap.
func (h *Hub) valuesOf(ctx context.Context, spoke *fleetv1.Spoke) (addon.Values, error) {
	text, err := h.readValuesFrom(ctx, spoke)
	if err != nil {
		return addon.Values{}, err
	}
	values, problems := addon.ValuesOf(spoke.Name, spoke.Spec.SpokeCluster, field.NewPath("spec"), text)
	values.EnableSyncLabels = values.EnableSyncLabels || spoke.Spec.SyncLabels
	return values, problems.Stall()
}

// readValuesFrom returns the text that klusterlet.valuesFrom refers to, if that is set.
func (h *Hub) readValuesFrom(ctx context.Context, spoke *fleetv1.Spoke) (addon.ValuesText, error) {
	if spoke.Spec.Klusterlet == nil || spoke.Spec.Klusterlet.ValuesFrom == nil {
		return addon.ValuesText{}, nil
	}

	ref := spoke.Spec.Klusterlet.ValuesFrom
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: spoke.Namespace, Name: ref.Name}}
	if err := h.installer.read(ctx, configMap); err != nil {
		return addon.ValuesText{}, err
	}
	if !lifecycle.Exists(configMap) {
		return addon.ValuesText{}, lifecycle.Waiting("NoValues",
			"waiting for ConfigMap %s, which should hold its klusterlet's values",
			client.ObjectKeyFromObject(configMap))
	}

	content, hasKey := configMap.Data[ref.Key]
	if !hasKey {
		return addon.ValuesText{}, lifecycle.Stalled("NoValues",
			"ConfigMap %s has no key %q, only %q", ref.Name, ref.Key, slices.Sorted(maps.Keys(configMap.Data)))
	}
	return addon.ValuesText{Path: field.NewPath("ConfigMap " + ref.Name).Key(ref.Key), Content: []byte(content)}, nil
}

// operator describes the member's klusterlet operator. Its image source defaults to the Hub's.
func (m Member) operator() operator {
	source := ptr.Deref(m.settings().Source, fleetv1.ImageSource{})
	hubSource := hubOperator(m.Hub).source

	// Without this flag, an uninstall deletes the default add-on namespace with everything in it.
	args := []string{"klusterlet", "--disable-default-addon-namespace"}
	if m.values.EnableSyncLabels {
		args = append(args, "--enable-sync-labels")
	}

	return operator{
		name:            klusterletName,
		kind:            "Klusterlet",
		container:       klusterletName,
		args:            args,
		values:          m.values,
		createNamespace: cmp.Or(m.values.CreateNamespace, m.Spoke.Spec.CreateNamespace),
		source: fleetv1.ImageSource{
			BundleVersion: cmp.Or(source.BundleVersion, hubSource.BundleVersion),
			Registry:      cmp.Or(source.Registry, hubSource.Registry),
		},
		rules: []rbacv1.PolicyRule{
			rule("work.open-cluster-management.io", "appliedmanifestworks", "list update patch"),
		},
	}
}

// applyPodValues customizes an operator's pod.
func applyPodValues(pod *corev1.PodSpec, values addon.Values) {
	container := &pod.Containers[0]
	overlay(pod.SecurityContext, values.PodSecurityContext)
	overlay(container.SecurityContext, values.SecurityContext)
	if len(values.Resources.Limits)+len(values.Resources.Requests) > 0 {
		container.Resources = values.Resources
	}

	container.ImagePullPolicy = values.Images.ImagePullPolicy
	pod.NodeSelector = values.NodeSelector
	pod.Tolerations = values.Tolerations
	pod.PriorityClassName = values.PriorityClassName
	if values.Affinity != (corev1.Affinity{}) {
		pod.Affinity = &values.Affinity
	}
}

// overlay copies onto base the fields that are set in given.
func overlay[T corev1.PodSecurityContext | corev1.SecurityContext](base *T, given T) {
	content, _ := json.Marshal(given)
	_ = json.Unmarshal(content, base)
}

// klusterlet returns the Klusterlet as it should be, under the name and namespace of the one that was found.
func (m Member) klusterlet(found *operatorv1.Klusterlet) *operatorv1.Klusterlet {
	settings := m.settings()
	image := m.operator().image
	values := m.values.Klusterlet

	registration := &values.RegistrationConfiguration
	registrationGates := addon.Gates(settings.FeatureGates, feature.DefaultSpokeRegistrationFeatureGates)
	registration.FeatureGates = withGates(registration.FeatureGates, registrationGates)
	registration.ClusterAnnotations = addon.AgentAnnotations(&settings)
	m.configureIRSA(registration)

	work := &values.WorkConfiguration
	workGates := addon.Gates(settings.FeatureGates, feature.DefaultSpokeWorkFeatureGates)
	work.FeatureGates = withGates(work.FeatureGates, workGates)

	wanted := &operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: found.Name},
		Spec: operatorv1.KlusterletSpec{
			ClusterName:               m.Spoke.Name,
			Namespace:                 addon.AgentNamespace,
			DeployOption:              operatorv1.KlusterletDeployOption{Mode: cmp.Or(values.Mode, m.mode())},
			ImagePullSpec:             image("registration-operator"),
			RegistrationImagePullSpec: image("registration"),
			WorkImagePullSpec:         image("work"),
			ResourceRequirement:       m.agentResources(),
			NodePlacement:             values.NodePlacement,
			PriorityClassName:         m.values.PriorityClassName,
			RegistrationConfiguration: registration,
			WorkConfiguration:         work,
		},
	}
	if m.Hosted() {
		wanted.Spec.Namespace = found.Spec.Namespace
	}
	if m.hasOperatorValues() {
		wanted.Annotations = map[string]string{operatorValuesAnnotation: "true"}
	}
	if m.values.EnableSyncLabels {
		wanted.Labels = m.Spoke.Spec.Labels
	}
	return wanted
}

// agentResources prefers the klusterlet values to the resources in the Spoke's spec.
func (m Member) agentResources() *operatorv1.ResourceRequirement {
	fromValues := m.values.Klusterlet.ResourceRequirement
	if fromValues.Type == "" && fromValues.ResourceRequirements == nil {
		return resourceRequirement(m.settings().Resources)
	}
	fromValues.Type = cmp.Or(fromValues.Type, operatorv1.ResourceQosClassResourceRequirement)
	return &fromValues
}

func (m Member) mode() operatorv1.InstallMode {
	singleton := m.settings().Singleton
	switch {
	case m.Hosted() && singleton:
		return operatorv1.InstallModeSingletonHosted
	case m.Hosted():
		return operatorv1.InstallModeHosted
	case singleton:
		return operatorv1.InstallModeSingleton
	}
	return operatorv1.InstallModeDefault
}

// withGates returns gates, followed by the defaults for the features that gates does not mention.
func withGates(gates, defaults []operatorv1.FeatureGate) []operatorv1.FeatureGate {
	isOverridden := func(fallback operatorv1.FeatureGate) bool {
		return slices.ContainsFunc(gates, func(gate operatorv1.FeatureGate) bool {
			return gate.Feature == fallback.Feature
		})
	}
	return slices.Concat(gates, slices.DeleteFunc(defaults, isOverridden))
}

// pullSecret is the image pull Secret that the operators use, and copy for the pods that they start.
func pullSecret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: operatorNamespace, Name: pullSecretName},
		Type:       corev1.SecretTypeDockerConfigJson,
	}
}

// syncPullSecret writes the pull Secret if the values ask for one, and removes it otherwise.
func (a agent) syncPullSecret(ctx context.Context, adopt bool) error {
	secret := pullSecret()
	credentials := a.values.Images.ImageCredentials
	if !credentials.Create {
		return a.host.remove(ctx, RemovalOptions{}, secret)
	}

	content := []byte(cmp.Or(credentials.DockerConfigJSON, "{}"))
	if credentials.UserName != "" {
		content = dockerConfig(a.operator().registry(), credentials.UserName, credentials.Password)
	}
	secret.Data = map[string][]byte{corev1.DockerConfigJsonKey: content}
	return a.host.applyAll(ctx, adopt, []client.Object{secret})
}

func dockerConfig(registry, userName, password string) []byte {
	type login struct {
		Auth []byte `json:"auth"`
	}
	logins := map[string]login{registry: {Auth: []byte(userName + ":" + password)}}
	content, _ := json.Marshal(map[string]any{"auths": logins})
	return content
}
