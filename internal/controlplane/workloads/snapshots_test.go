package workloads

import (
	"testing"

	"github.com/stretchr/testify/require"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
)

func TestASnapshotIsRestoredToItsOwnMinorVersionOrTheNext(t *testing.T) {
	versions := map[string]bool{"v1.34.9": false, "v1.35.0": true, "v1.36.3": true, "v1.37.0": false}
	for running, allowed := range versions {
		require.Equal(t, allowed, restoreRefusal("20261231T060000Z-v1.35.2-0a1b", running) == "", running)
	}
	require.Contains(t, restoreRefusal("20261341T060000Z-v1.35.2-0a1b", "v1.35.2"), "is not the name of a snapshot")
}

func TestTheBucketIsTheSameHoweverItsSettingsAreTyped(t *testing.T) {
	secret := map[string][]byte{"accesskey": []byte("a\n"), "secretkey": []byte("b\r\n"), "passphrase": []byte(" c \n")}
	spec := controlplane.Spec{Namespace: "team", Name: "dev"}
	for prefix, want := range map[string]string{"": "team/dev", "/": "team/dev", "/a//b/": "a/b", "../a": "a"} {
		spec.Workloads.Snapshots = &hostedv1.Snapshots{Bucket: hostedv1.Bucket{Prefix: prefix}}
		bucket, missing := bucketOf(spec, secret)
		require.Empty(t, missing)
		require.Equal(t, controlplane.SnapshotBucket{
			Region: "us-east-1", Prefix: want, AccessKey: "a", SecretKey: "b", Passphrase: " c ",
		}, bucket)
	}

	secret["passphrase"] = []byte("\n")
	_, missing := bucketOf(spec, secret)
	require.Equal(t, "passphrase", missing)
}
