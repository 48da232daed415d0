package access

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// defaultIdentity is the AWSClusterControllerIdentity that is used if the spec names no identity.
	defaultIdentity = "default"
	// maxRoleChain is far above real use. It ends a loop of role identities that name each other as their source.
	maxRoleChain = 8
)

// identityResolver turns a reference to one of Cluster API's AWS identity objects into AWS credentials.
type identityResolver struct {
	hub         client.Reader
	hubIdentity aws.Config
	// namespace is the object's, which each identity has to allow. An object without one is an administrator's.
	namespace string
	// versions identifies the objects that have been read.
	versions string
}

func (r *identityResolver) resolve(
	ctx context.Context,
	reference *infrav1.IdentityReference,
	rolesLeft int,
) (aws.Config, error) {
	if reference == nil {
		reference = &infrav1.IdentityReference{Name: defaultIdentity}
	}
	switch reference.Kind {
	case "AWSClusterRoleIdentity":
		return r.resolveRole(ctx, reference, rolesLeft)
	case "AWSClusterStaticIdentity":
		return r.resolveStatic(ctx, reference)
	default:
		return r.resolveController(ctx, reference)
	}
}

func (r *identityResolver) resolveRole(
	ctx context.Context,
	reference *infrav1.IdentityReference,
	rolesLeft int,
) (aws.Config, error) {
	if rolesLeft == 0 {
		return aws.Config{}, lifecycle.Stalled(reasonBadIdentity,
			"the sourceIdentityRef of %s leads in a circle", reference.Name)
	}
	var role infrav1.AWSClusterRoleIdentity
	if err := r.get(ctx, reference, &role); err != nil {
		return aws.Config{}, err
	}
	if err := r.checkAllowed(ctx, reference, role.Spec.IdentityScope); err != nil {
		return aws.Config{}, err
	}

	source, err := r.resolve(ctx, role.Spec.SourceIdentityRef, rolesLeft-1)
	if err != nil {
		return aws.Config{}, err
	}
	return assumeRole(source, role.Spec), nil
}

func (r *identityResolver) resolveStatic(
	ctx context.Context,
	reference *infrav1.IdentityReference,
) (aws.Config, error) {
	var static infrav1.AWSClusterStaticIdentity
	if err := r.get(ctx, reference, &static); err != nil {
		return aws.Config{}, err
	}
	if err := r.checkAllowed(ctx, reference, static.Spec.IdentityScope); err != nil {
		return aws.Config{}, err
	}

	var secret corev1.Secret
	key := client.ObjectKey{Namespace: Namespace, Name: static.Spec.SecretRef}
	if err := r.hub.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
		return aws.Config{}, err
	}
	r.versions += string(secret.UID) + secret.ResourceVersion
	keyID := secretValue(&secret, "AccessKeyID")
	secretKey := secretValue(&secret, "SecretAccessKey")
	sessionToken := secretValue(&secret, "SessionToken")
	if keyID == "" || secretKey == "" {
		return aws.Config{}, lifecycle.Stalled(reasonBadIdentity,
			"Secret %s must exist, with the keys AccessKeyID and SecretAccessKey", key)
	}

	identity := r.hubIdentity
	identity.Credentials = credentials.NewStaticCredentialsProvider(keyID, secretKey, sessionToken)
	return identity, nil
}

// resolveController returns the hub's own identity. The object named "default" need not exist; if it does, it limits
// the namespaces that may use the hub's identity.
func (r *identityResolver) resolveController(
	ctx context.Context,
	reference *infrav1.IdentityReference,
) (aws.Config, error) {
	var controller infrav1.AWSClusterControllerIdentity
	err := r.get(ctx, reference, &controller)
	isMissing := lifecycle.IsStalled(err)
	if isMissing && reference.Name == defaultIdentity {
		return r.hubIdentity, nil
	}
	if err != nil {
		return aws.Config{}, err
	}
	if err := r.checkAllowed(ctx, reference, controller.Spec.IdentityScope); err != nil {
		return aws.Config{}, err
	}
	return r.hubIdentity, nil
}

// get reads an identity object, and stalls if that does not exist.
func (r *identityResolver) get(ctx context.Context, reference *infrav1.IdentityReference, into client.Object) error {
	err := r.hub.Get(ctx, client.ObjectKey{Name: reference.Name}, into)
	if apierrors.IsNotFound(err) {
		return lifecycle.Stalled(reasonBadIdentity, "%s %s does not exist; create it", reference.Kind, reference.Name)
	}
	r.versions += string(into.GetUID()) + into.GetResourceVersion()
	return err
}

func (r *identityResolver) checkAllowed(
	ctx context.Context,
	reference *infrav1.IdentityReference,
	scope infrav1.IdentityScope,
) error {
	allowed, err := r.isAllowed(ctx, scope)
	if err != nil || allowed {
		return err
	}
	return badIdentity("the AWS identity %s may not be used from the namespace %s; add that to its allowedNamespaces",
		reference.Name, r.namespace)
}

// isAllowed reads allowedNamespaces: nil allows no namespace, and an empty value allows all.
func (r *identityResolver) isAllowed(ctx context.Context, scope infrav1.IdentityScope) (bool, error) {
	allowed := scope.AllowedNamespaces
	if allowed == nil || r.namespace == "" {
		return r.namespace == "", nil
	}
	allowsAll := len(allowed.List) == 0 && allowed.Selector == nil
	if allowsAll || slices.Contains(allowed.List, r.namespace) {
		return true, nil
	}

	var namespace corev1.Namespace
	if err := r.hub.Get(ctx, client.ObjectKey{Name: r.namespace}, &namespace); err != nil {
		return false, err
	}
	// An invalid or empty selector matches nothing.
	selector, err := metav1.LabelSelectorAsSelector(allowed.Selector)
	return err == nil && !selector.Empty() && selector.Matches(labels.Set(namespace.Labels)), nil
}
