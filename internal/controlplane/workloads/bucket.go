package workloads

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// storeBucket gives the pods that handle snapshots their settings, and returns a text that changes with those.
// While the user's Secret is unusable, the pods keep the last settings.
func (s *controlPlaneSync) storeBucket(ctx context.Context) (string, unfinished, error) {
	name := s.spec.Workloads.Snapshots.SecretRef.Name
	var original corev1.Secret
	err := s.hub.Get(ctx, client.ObjectKey{Namespace: s.spec.Namespace, Name: name}, &original)
	if apierrors.IsNotFound(err) {
		return "", failedf("there is no Secret %s for the snapshots; create it with the keys %s", name, bucketKeys), nil
	}
	if err != nil {
		return "", unfinished{}, err
	}
	bucket, missing := bucketOf(s.spec, original.Data)
	if missing != "" {
		return "", failedf("the Secret %s has no %s; the snapshots need %s", name, missing, bucketKeys), nil
	}

	for i, original := range s.ManagerPullSecrets {
		problem, err := s.copyPullSecret(ctx, original, managerPullSecret(i))
		if problem != "" || err != nil {
			return "", unfinished{message: problem, failed: true}, err
		}
	}
	content, err := json.Marshal(bucket)
	if err != nil {
		return "", unfinished{}, err
	}
	revision, err := s.putSecret(ctx, bucketSecret, corev1.SecretTypeOpaque, map[string][]byte{bucketFile: content})
	return revision, unfinished{}, err
}

const bucketKeys = "accesskey, secretkey and passphrase"

// bucketOf returns the settings for a spec and the data of its Secret, or the name of a key that the Secret lacks.
func bucketOf(spec controlplane.Spec, secret map[string][]byte) (bucket controlplane.SnapshotBucket, missing string) {
	// A value that came from a file usually ends in a line break.
	value := func(key string) string { return strings.Trim(string(secret[key]), "\r\n") }
	for _, key := range []string{"accesskey", "secretkey", "passphrase"} {
		if value(key) == "" {
			return bucket, key
		}
	}

	wanted := spec.Workloads.Snapshots.Bucket
	prefix := strings.TrimPrefix(path.Clean("/"+wanted.Prefix), "/")
	return controlplane.SnapshotBucket{
		Endpoint:   wanted.Endpoint,
		Region:     cmp.Or(wanted.Region, "us-east-1"),
		Name:       wanted.Name,
		Prefix:     cmp.Or(prefix, spec.Namespace+"/"+spec.Name),
		CA:         value("ca.crt"),
		AccessKey:  value("accesskey"),
		SecretKey:  value("secretkey"),
		Passphrase: value("passphrase"),
	}, ""
}
