package addon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// AgentNamespace is where a klusterlet runs, unless it is hosted.
const AgentNamespace = "open-cluster-management-agent"

// Values mirrors the values of Open Cluster Management's klusterlet chart. Slipway applies them without the chart.
type Values struct {
	OperatorValues    `json:",inline"`
	CreateNamespace   *bool       `json:"createNamespace"`
	NoOperator        bool        `json:"noOperator"`
	EnableSyncLabels  bool        `json:"enableSyncLabels"`
	PriorityClassName string      `json:"priorityClassName"`
	Images            ImageValues `json:"images"`
	Klusterlet        AgentValues `json:"klusterlet"`

	// These are refused unless empty.
	BootstrapHubKubeConfig          string              `json:"bootstrapHubKubeConfig"`
	MultiHubBootstrapHubKubeConfigs []map[string]string `json:"multiHubBootstrapHubKubeConfigs"`
	GRPCConfig                      string              `json:"grpcConfig"`
	ExternalManagedKubeConfig       string              `json:"externalManagedKubeConfig"`
}

// OperatorValues affect only the operator's Deployment.
type OperatorValues struct {
	ReplicaCount       int32                       `json:"replicaCount,omitempty"`
	PodSecurityContext corev1.PodSecurityContext   `json:"podSecurityContext"`
	SecurityContext    corev1.SecurityContext      `json:"securityContext"`
	Resources          corev1.ResourceRequirements `json:"resources"`
	NodeSelector       map[string]string           `json:"nodeSelector,omitempty"`
	Tolerations        []corev1.Toleration         `json:"tolerations,omitempty"`
	Affinity           corev1.Affinity             `json:"affinity"`
}

// ImageValues say where the images come from.
type ImageValues struct {
	Registry        string            `json:"registry"`
	Tag             string            `json:"tag"`
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy"`
	Overrides       struct {
		OperatorImage     string `json:"operatorImage"`
		RegistrationImage string `json:"registrationImage"`
		WorkImage         string `json:"workImage"`
	} `json:"overrides"`
	ImageCredentials struct {
		Create           bool   `json:"createImageCredentials"`
		UserName         string `json:"userName"`
		Password         string `json:"password"`
		DockerConfigJSON string `json:"dockerConfigJson"`
	} `json:"imageCredentials"`
}

// Override returns the replacement for an image, or "".
func (v ImageValues) Override(image string) string {
	switch image {
	case "registration-operator":
		return v.Overrides.OperatorImage
	case "registration":
		return v.Overrides.RegistrationImage
	case "work":
		return v.Overrides.WorkImage
	}
	return ""
}

// AgentValues are copied into the Klusterlet resource.
type AgentValues struct {
	Mode                      operatorv1.InstallMode               `json:"mode"`
	NodePlacement             operatorv1.NodePlacement             `json:"nodePlacement"`
	ResourceRequirement       operatorv1.ResourceRequirement       `json:"resourceRequirement"`
	RegistrationConfiguration operatorv1.RegistrationConfiguration `json:"registrationConfiguration"`
	WorkConfiguration         operatorv1.WorkAgentConfiguration    `json:"workConfiguration"`

	// These are refused unless they say what Slipway does anyway.
	Create             *bool                  `json:"create"`
	Name               string                 `json:"name"`
	Namespace          string                 `json:"namespace"`
	ClusterName        string                 `json:"clusterName"`
	ExternalServerURLs []operatorv1.ServerURL `json:"externalServerURLs"`
}

// ValuesText is one layer of a spoke's klusterlet values, with the field path to use in errors.
type ValuesText struct {
	Path    *field.Path
	Content []byte
}

// CheckValues checks the klusterlet values that are written in a spoke itself.
func CheckValues(name string, spoke fleetv1.SpokeCluster, path *field.Path) FieldErrors {
	_, errs := ValuesOf(name, spoke, path, ValuesText{})
	return errs
}

// ValuesOf merges a spoke's own klusterlet values over those of its valuesFrom, as Helm would.
func ValuesOf(name string, spoke fleetv1.SpokeCluster, path *field.Path, from ValuesText) (Values, FieldErrors) {
	klusterlet := cmp.Or(spoke.Klusterlet, &fleetv1.Klusterlet{})
	own := ValuesText{Path: path.Child("klusterlet", "values")}
	if klusterlet.Values != nil {
		own.Content = klusterlet.Values.Raw
	}

	merger := valuesMerger{spokeName: name, hosted: IsHosted(spoke), merged: []byte("{}")}
	merger.add(from)
	merger.add(own)
	if len(merger.errs) > 0 {
		return Values{}, merger.errs
	}
	var values Values
	_ = json.Unmarshal(merger.merged, &values) // Every layer has been parsed already.

	// Part of the credentials may be in a ConfigMap that the caller has not read.
	if klusterlet.ValuesFrom != nil && from.Path == nil {
		return values, nil
	}
	return values, values.Images.checkCredentials(own.Path.Child("images", "imageCredentials"))
}

// valuesMerger checks layers of values, and merges each over the earlier ones.
type valuesMerger struct {
	spokeName string
	hosted    bool

	merged []byte
	errs   FieldErrors
}

func (m *valuesMerger) add(layer ValuesText) {
	if len(layer.Content) == 0 {
		return
	}
	content, problems := document.ReadSettings(layer.Content, reflect.TypeFor[Values]())
	for _, problem := range problems {
		path := strings.TrimSuffix(layer.Path.String()+"."+problem.Field, ".")
		m.errs = append(m.errs, FieldError{path, problem.Message})
	}

	// If there are problems, they explain the error better than the JSON parser does.
	if err := m.merge(content, layer.Path); err != nil && len(problems) == 0 {
		m.errs.add(layer.Path, err.Error())
	}
}

func (m *valuesMerger) merge(content []byte, path *field.Path) error {
	var values Values
	if err := json.Unmarshal(content, &values); err != nil {
		return err
	}
	m.errs = append(m.errs, values.check(m.spokeName, m.hosted, path)...)

	var err error
	m.merged, err = jsonpatch.MergePatch(m.merged, content)
	return err
}

func (v ImageValues) checkCredentials(path *field.Path) FieldErrors {
	var errs FieldErrors
	given := v.ImageCredentials
	switch {
	case !given.Create && given.UserName+given.Password+given.DockerConfigJSON != "":
		errs.add(path, "has no effect without createImageCredentials: true")
	case (given.UserName == "") != (given.Password == ""):
		errs.add(path, "needs both userName and password")
	case given.DockerConfigJSON != "" && (given.UserName != "" || !json.Valid([]byte(given.DockerConfigJSON))):
		errs.add(path.Child("dockerConfigJson"), "must be JSON, and does not go with userName")
	}
	return errs
}

const hubAccessIsManaged = "is not supported, since Slipway gives the agent its way to the hub; " +
	"see the hub's apiServer and ca"

// check refuses the values that Slipway cannot honor.
func (v Values) check(spokeName string, hosted bool, path *field.Path) FieldErrors {
	var errs FieldErrors
	if v.BootstrapHubKubeConfig != "" {
		errs.add(path.Child("bootstrapHubKubeConfig"), hubAccessIsManaged)
	}
	if len(v.MultiHubBootstrapHubKubeConfigs) > 0 {
		errs.add(path.Child("multiHubBootstrapHubKubeConfigs"), hubAccessIsManaged)
	}
	if v.GRPCConfig != "" {
		errs.add(path.Child("grpcConfig"), hubAccessIsManaged)
	}
	if v.ExternalManagedKubeConfig != "" {
		errs.add(path.Child("externalManagedKubeConfig"), "use the klusterlet's managedClusterKubeconfig")
	}

	agentPath := path.Child("klusterlet")
	workGates := formatGates(v.Klusterlet.WorkConfiguration.FeatureGates)
	return slices.Concat(
		errs,
		v.Klusterlet.check(spokeName, hosted, agentPath),
		checkRegistration(v.Klusterlet.RegistrationConfiguration, agentPath.Child("registrationConfiguration")),
		checkGates(workGates, agentPath.Child("workConfiguration"), feature.DefaultSpokeWorkFeatureGates),
	)
}

func (v AgentValues) check(spokeName string, hosted bool, path *field.Path) FieldErrors {
	modes := []operatorv1.InstallMode{operatorv1.InstallModeDefault, operatorv1.InstallModeSingleton}
	if hosted {
		modes = []operatorv1.InstallMode{operatorv1.InstallModeHosted, operatorv1.InstallModeSingletonHosted}
	}

	var errs FieldErrors
	if v.Mode != "" && !slices.Contains(modes, v.Mode) {
		errs.add(path.Child("mode"), fmt.Sprintf("must be one of %q, to go with the klusterlet's own mode", modes))
	}
	if v.Create != nil && !*v.Create {
		errs.add(path.Child("create"), "must be true, since the spoke would never join")
	}
	if v.Name != "" && (hosted || v.Name != "klusterlet") {
		errs.add(path.Child("name"), "cannot be chosen")
	}
	if v.Namespace != "" && (hosted || v.Namespace != AgentNamespace) {
		errs.add(path.Child("namespace"), "cannot be chosen")
	}
	if cmp.Or(v.ClusterName, spokeName) != spokeName {
		errs.add(path.Child("clusterName"), "is the spoke's name; leave it out")
	}
	if len(v.ExternalServerURLs) > 0 {
		errs.add(path.Child("externalServerURLs"),
			"is not supported, since the ManagedCluster has the address in the spoke's kubeconfig")
	}
	return errs
}

func checkRegistration(config operatorv1.RegistrationConfiguration, path *field.Path) FieldErrors {
	var errs FieldErrors
	if len(config.ClusterLabels) > 0 {
		errs.add(path.Child("clusterLabels"), "use the spoke's labels")
	}
	if len(config.ClusterAnnotations) > 0 {
		errs.add(path.Child("clusterAnnotations"), "use the klusterlet's annotations")
	}
	if config.BootstrapKubeConfigs.Type == operatorv1.LocalSecrets {
		errs.add(path.Child("bootstrapKubeConfigs"), hubAccessIsManaged)
	}
	if cmp.Or(config.RegistrationDriver.AuthType, "csr") != "csr" {
		errs.add(path.Child("registrationDriver"), "use the fleet's registrationAuth")
	}

	gates := formatGates(config.FeatureGates)
	return append(errs, checkGates(gates, path, feature.DefaultSpokeRegistrationFeatureGates)...)
}
