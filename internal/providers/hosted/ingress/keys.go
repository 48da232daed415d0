package ingress

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

// keyCopy is an API key that is copied from a Secret on the hub to a Secret in the cluster.
type keyCopy struct {
	condition string
	from      hostedv1.SecretReference
	// namespace and name are those of the copy.
	namespace, name string
	// withFile is true if the operator that reads the key also wants it in a credentials file.
	withFile bool
}

func (k keyCopy) emptyCopy() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: k.name}}
}

func keyCopies(platform *hostedv1.PowerVSPlatform) []keyCopy {
	return []keyCopy{
		{
			condition: "IngressCredentialsReady",
			from:      platform.IngressOperatorCloudCreds,
			namespace: "openshift-ingress-operator",
			name:      "cloud-credentials",
		},
		{
			condition: "StorageCredentialsReady",
			from:      platform.StorageOperatorCloudCreds,
			namespace: "openshift-cluster-csi-drivers",
			name:      "ibm-powervs-cloud-credentials",
			withFile:  true,
		},
		{
			condition: "ImageRegistryCredentialsReady",
			from:      platform.ImageRegistryOperatorCloudCreds,
			namespace: "openshift-image-registry",
			name:      "installer-cloud-credentials",
			withFile:  true,
		},
	}
}

// syncAPIKeys checks the cloud controller's API key, which stays on the hub, and copies those of OpenShift's operators.
func (s *ingressSync) syncAPIKeys(ctx context.Context, cluster *workload.Client) error {
	_, err := s.readKey(ctx, s.platform.KubeCloudControllerCreds)
	errs := []error{s.setCondition("CloudControllerCredentialsReady", err)}

	for _, key := range keyCopies(s.platform) {
		switch {
		case key.from.Name != "":
			errs = append(errs, s.setCondition(key.condition, s.copyKey(ctx, cluster, key)))
		case cluster != nil:
			meta.RemoveStatusCondition(&s.hosted.Status.Conditions, key.condition)
			errs = append(errs, s.deleteOwnCopy(ctx, cluster, key))
		}
	}
	return lifecycle.WorstError(errs...)
}

// copyKey leaves the cluster's copy alone while the original is missing.
func (s *ingressSync) copyKey(ctx context.Context, cluster *workload.Client, key keyCopy) error {
	value, keyErr := s.readKeyToCopy(ctx, key.from)
	if keyErr != nil {
		// A key that must not be in the cluster may have been copied before that was known.
		if value != "" && cluster != nil {
			if err := s.removeKeyFromCopy(ctx, cluster, key, value); err != nil {
				return err
			}
		}
		return keyErr
	}
	if cluster == nil {
		return lifecycle.Waiting("Starting", "waiting for the control plane")
	}

	secret := key.emptyCopy()
	return cluster.Ensure(ctx, s.owner(), secret, func() {
		secret.Data = map[string][]byte{access.KeyField: []byte(value)}
		if key.withFile {
			secret.Data[access.FileField] = []byte("IBMCLOUD_AUTHTYPE=iam\nIBMCLOUD_APIKEY=" + value + "\n")
		}
	})
}

// removeKeyFromCopy takes an API key out of the cluster. A Secret that somebody else created loses the key, and stays.
func (s *ingressSync) removeKeyFromCopy(
	ctx context.Context, cluster *workload.Client, key keyCopy, value string,
) error {
	secret := key.emptyCopy()
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return client.IgnoreNotFound(err)
	}
	if string(secret.Data[access.KeyField]) != value {
		return nil
	}

	if objectmeta.OwnerOf(secret) == s.owner() {
		return lifecycle.Delete(ctx, cluster, secret)
	}
	return lifecycle.Patch(ctx, cluster, secret, func() {
		delete(secret.Data, access.KeyField)
		delete(secret.Data, access.FileField)
	})
}

// deleteOwnCopy deletes the copy of a key that the spec no longer names, if Slipway created that copy.
func (s *ingressSync) deleteOwnCopy(ctx context.Context, cluster *workload.Client, key keyCopy) error {
	secret := key.emptyCopy()
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return client.IgnoreNotFound(err)
	}
	if objectmeta.OwnerOf(secret) != s.owner() {
		return nil
	}
	return lifecycle.Delete(ctx, cluster, secret)
}

func (s *ingressSync) readKey(ctx context.Context, reference hostedv1.SecretReference) (string, error) {
	credentials, err := s.APIKeys.Read(ctx, s.secretName(reference), s.freshness)
	return credentials.APIKey, err
}

// readKeyToCopy reads an API key that the cluster's administrators will be able to see. It refuses a key that is also
// one of those that must stay on the hub, and then returns the key along with the error.
func (s *ingressSync) readKeyToCopy(ctx context.Context, reference hostedv1.SecretReference) (string, error) {
	value, err := s.readKey(ctx, reference)
	if err != nil {
		return "", err
	}

	hubOnly := []hostedv1.SecretReference{s.platform.KubeCloudControllerCreds, s.platform.NodePoolManagementCreds}
	if s.platform.CreateInfra != nil {
		hubOnly = append(hubOnly, s.platform.CreateInfra.SecretRef)
	}
	for _, other := range hubOnly {
		otherValue, _ := s.readKey(ctx, other)
		if otherValue == value {
			return value, lifecycle.Stalled("SharedKey",
				"Secret %s holds the same key as %s, which must not enter the cluster; give it a key of its own",
				reference.Name, other.Name)
		}
	}
	return value, nil
}
