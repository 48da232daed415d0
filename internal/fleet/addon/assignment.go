package addon

import (
	"cmp"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// DefaultNamespace receives the objects that name no namespace, when there is no installNamespace.
const DefaultNamespace = "open-cluster-management-agent-addon"

// The annotations that store an assignment on a ManagedClusterAddOn.
const (
	// installNamespaceAnnotation is needed because the API server defaults spec.installNamespace, which hides whether
	// it was set.
	installNamespaceAnnotation = "slipway.dev/install-namespace"
	// templateAnnotation is set only under Klusterlet delivery, where the spec refers to the template that was rendered
	// for this cluster, and not to the assigned one.
	templateAnnotation     = "slipway.dev/template"
	registrationAnnotation = "slipway.dev/hub-registration"
	takeOverAnnotation     = "slipway.dev/take-over"
)

// Assignment is everything that decides what an add-on puts on one cluster. The Spoke controller writes it to the
// ManagedClusterAddOn, and the delivery applies it. Its JSON form is stored.
type Assignment struct {
	// Template names the revision's AddOnTemplate. It is empty until a rollout gives the cluster its first revision.
	Template         string `json:"template,omitempty"`
	InstallNamespace string `json:"installNamespace,omitempty"`
	// Values is the digest of the cluster's own values, if it has any.
	Values       string       `json:"values,omitempty"`
	Registration Registration `json:"registration,omitzero"`

	// Adopt is true if the add-on may update objects that already exist.
	Adopt bool `json:"-"`
	// TakeOver is true if those objects then become the add-on's own. It implies Adopt.
	TakeOver bool `json:"-"`
	// Agent is true under Klusterlet delivery.
	Agent bool `json:"-"`
}

// WithRevisionOf returns the assignment with the revision of another. It keeps Adopt, TakeOver and Agent, which
// are not part of a revision.
func (a Assignment) WithRevisionOf(other Assignment) Assignment {
	other.Adopt = a.Adopt
	other.TakeOver = a.TakeOver
	other.Agent = a.Agent
	return other
}

// Revision identifies the objects that the assignment renders to.
func (a Assignment) Revision() string {
	revision := a.Template + "/" + a.InstallNamespace
	if a.Registration.Wanted {
		revision += "/" + a.Registration.Role
	}
	return strings.TrimSuffix(revision+"@"+a.Values, "@")
}

// Hash identifies the assignment in a rollout's status.
func (a Assignment) Hash() string { return objectmeta.Hash(a.Revision() + a.adoption()) }

// adoption is the part of stored hashes that says what happens to objects which already exist.
func (a Assignment) adoption() string {
	if a.TakeOver {
		return "takeOver"
	}
	return strconv.FormatBool(a.Adopt)
}

// AssignmentOf reads the assignment from a ManagedClusterAddOn.
func AssignmentOf(addOn *addonv1alpha1.ManagedClusterAddOn) Assignment {
	role, registered := addOn.Annotations[registrationAnnotation]
	template, agent := addOn.Annotations[templateAnnotation]
	if !agent {
		template = Configured(addOn)
	}
	return Assignment{
		Template:         template,
		InstallNamespace: addOn.Annotations[installNamespaceAnnotation],
		Values:           addOn.Annotations[ValuesAnnotation],
		Registration:     Registration{Wanted: registered, Role: role},
		Adopt:            objectmeta.Adopts(addOn),
		TakeOver:         addOn.Annotations[takeOverAnnotation] == "true",
		Agent:            agent,
	}
}

// WriteTo records the assignment on a ManagedClusterAddOn.
func (a Assignment) WriteTo(addOn *addonv1alpha1.ManagedClusterAddOn) {
	//nolint:staticcheck // The field is deprecated, but if left unset it shows a default that is not true.
	addOn.Spec.InstallNamespace = cmp.Or(a.InstallNamespace, DefaultNamespace)
	setAnnotation(&addOn.ObjectMeta, installNamespaceAnnotation, a.InstallNamespace)
	setAnnotation(&addOn.ObjectMeta, ValuesAnnotation, a.Values)

	// The template and the role may be empty, and are still recorded, so setAnnotation does not suit them.
	for _, key := range []string{objectmeta.Adopt, takeOverAnnotation, templateAnnotation, registrationAnnotation} {
		delete(addOn.Annotations, key)
	}
	if a.Agent {
		metav1.SetMetaDataAnnotation(&addOn.ObjectMeta, templateAnnotation, a.Template)
	} else if a.Template != "" {
		Configure(addOn, a.Template)
	}
	if a.Registration.Wanted {
		metav1.SetMetaDataAnnotation(&addOn.ObjectMeta, registrationAnnotation, a.Registration.Role)
	}
	if a.Adopt {
		metav1.SetMetaDataAnnotation(&addOn.ObjectMeta, objectmeta.Adopt, "true")
	}
	if a.TakeOver {
		metav1.SetMetaDataAnnotation(&addOn.ObjectMeta, takeOverAnnotation, "true")
	}
}

// foundAnnotation holds the revision that an earlier home has left on the cluster, until this hub assigns one.
const foundAnnotation = "slipway.dev/found-revision"

// SetFound records the revision that an add-on's cluster has. It does so only while the add-on has no assignment.
func SetFound(addOn *addonv1alpha1.ManagedClusterAddOn, revision string) {
	if AssignmentOf(addOn).Template != "" {
		revision = ""
	}
	setAnnotation(&addOn.ObjectMeta, foundAnnotation, revision)
}

// Found returns the revision that SetFound has recorded, or "".
func Found(addOn *addonv1alpha1.ManagedClusterAddOn) string {
	return addOn.Annotations[foundAnnotation]
}

// setAnnotation sets an annotation, or removes it if the value is empty.
func setAnnotation(object *metav1.ObjectMeta, key, value string) {
	if value == "" {
		delete(object.Annotations, key)
		return
	}
	metav1.SetMetaDataAnnotation(object, key, value)
}

// Registration is an add-on's access to the hub.
type Registration struct {
	Wanted bool `json:"wanted"`
	// Role is the ClusterRole that the add-on gets in its cluster's namespace, if any.
	Role string `json:"role,omitempty"`
}

// RegistrationOf returns the registration that a definition asks for.
func RegistrationOf(definition fleetv1.AddOn) Registration {
	return Registration{Wanted: definition.HubRegistration, Role: definition.ClusterRoleBinding}
}

// Spec returns the registration as an AddOnTemplate holds it.
func (r Registration) Spec() []addonv1alpha1.RegistrationSpec {
	if !r.Wanted {
		return nil
	}
	access := &addonv1alpha1.KubeClientRegistrationConfig{}
	if r.Role != "" {
		access.HubPermissions = []addonv1alpha1.HubPermissionConfig{{
			Type:           addonv1alpha1.HubPermissionsBindingCurrentCluster,
			CurrentCluster: &addonv1alpha1.CurrentClusterBindingConfig{ClusterRoleName: r.Role},
		}}
	}
	return []addonv1alpha1.RegistrationSpec{{Type: addonv1alpha1.RegistrationTypeKubeClient, KubeClient: access}}
}
