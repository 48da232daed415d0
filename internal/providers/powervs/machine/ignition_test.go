package machine_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// sourceOf returns the URL in the user data of a machine's VM.
func sourceOf(t *testing.T, p *testenv.PowerVS, machine string) string {
	t.Helper()
	var request struct{ UserData []byte }
	require.NoError(t, json.Unmarshal(p.Resource("instance", machine).Attributes, &request))
	var pointer struct {
		Ignition struct {
			Version string
			Config  struct{ Replace map[string]string }
		}
	}
	require.NoError(t, json.Unmarshal(request.UserData, &pointer))
	require.Equal(t, "3.4.0", pointer.Ignition.Version)
	require.Len(t, pointer.Ignition.Config.Replace, 1, "no header carries a token")
	return pointer.Ignition.Config.Replace["source"]
}

func fetch(t testenv.T, p *testenv.PowerVS, url string) (int, string) {
	response, err := (&http.Client{Transport: p.Hub.Cloud.Network}).Get(url) //nolint:noctx // It is the simulator.
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestAnIgnitionFileIsReadThroughASignedURLUntilItsNodeHasJoined(t *testing.T) {
	t.Parallel()
	p := testenv.NewPowerVS(t)
	large := `{"secret": "` + strings.Repeat("join-token", 10000) + `"}`
	p.Put(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: boot}, data: {value: %s}}`,
		base64.StdEncoding.EncodeToString([]byte(large))))
	p.Put(testenv.PowerVSCluster(testenv.Built+`, ignition: {version: "3.4"}`) + testenv.PowerVSImage("i"))
	for _, name := range []string{"m-1", "m-10"} {
		p.Put(testenv.PowerVSMachine(name, "imageRef: {name: i}"))
		p.Await("IBMPowerVSMachine $ID/"+name, lifecycle.StateReady)
	}
	require.Subset(t, p.Inventory(), []string{"cos_instance c-cosinstance", "bucket c-cosbucket"})
	for _, call := range p.Calls() {
		require.NotContains(t, string(call.Body), "join-token")
	}

	first, other := sourceOf(t, p, "m-1"), sourceOf(t, p, "m-10")
	require.Contains(t, first, "https://s3.direct.us-south.cloud-object-storage.appdomain.cloud/c-cosbucket/control-")
	status, body := fetch(t, p, first)
	require.Equal(t, http.StatusOK, status, body)
	require.Equal(t, large, body)
	otherFile, _, _ := strings.Cut(other, "?")
	_, firstSignature, _ := strings.Cut(first, "?")
	status, _ = fetch(t, p, otherFile+"?"+firstSignature)
	require.Equal(t, http.StatusForbidden, status)

	joined := client.RawPatch(types.MergePatchType, []byte(`{"status":{"nodeRef":{"name":"m-1"}}}`))
	require.NoError(t, p.Hub.Status().Patch(t.Context(), p.Hub.Object(t, p.Text("Machine $ID/m-1")), joined))
	testenv.Eventually(t, func(t testenv.T) {
		status, _ := fetch(t, p, first)
		require.Equal(t, http.StatusNotFound, status)
	})
	status, _ = fetch(t, p, other)
	require.Equal(t, http.StatusOK, status)

	p.Hub.Remove(t, p.Text("Secret $ID/boot"))
	p.Teardown()
}

func TestOtherPeoplesBucketsAreNeitherUsedNorDeleted(t *testing.T) {
	t.Parallel()
	p := testenv.NewPowerVS(t)
	bucket := ibm.Prerequisite{Kind: "bucket", Name: "c-cosbucket", Place: "us-south"}
	p.Seed(ibm.Prerequisite{Kind: "cos_instance", Name: "shared", Children: []ibm.Prerequisite{bucket}})
	p.Put(testenv.PowerVSCluster(testenv.Built + ", ignition: {}"))
	p.Await(p.Infra, lifecycle.StateStalled, "somebody else has a bucket named c-cosbucket")

	p.Put(testenv.PowerVSCluster(testenv.Built + ", ignition: {}, cosInstance: {name: shared, bucketName: missing}"))
	p.Await(p.Infra, lifecycle.StateStalled, "shared is not Slipway's to change, and has no bucket missing")
	p.Put(testenv.PowerVSCluster(testenv.Built + ", ignition: {}, cosInstance: {name: shared}"))
	p.Await(p.Infra, lifecycle.StateReady)
	require.NotContains(t, p.Inventory(), "cos_instance c-cosinstance")

	p.Calls()
	p.Teardown()
	require.False(t, slices.Contains(p.Changes(), "DELETE c-cosbucket"))
}

func TestAnInstanceThatHoldsOtherDataStays(t *testing.T) {
	t.Parallel()
	p := testenv.NewPowerVS(t)
	p.Put(testenv.PowerVSCluster(testenv.Built + ", ignition: {}"))
	p.Await(p.Infra, lifecycle.StateReady)
	backup := ibm.Prerequisite{Kind: "object", Name: "backup.tar"}
	bucket := ibm.Prerequisite{Kind: "bucket", Name: "c-cosbucket", Children: []ibm.Prerequisite{backup}}
	p.Seed(ibm.Prerequisite{Kind: "cos_instance", Name: "c-cosinstance", Children: []ibm.Prerequisite{bucket}})

	p.Hub.Remove(t, p.Cluster)
	p.Hub.AwaitGone(t, p.Cluster, p.Infra)
	require.Equal(t, []string{"cos_instance c-cosinstance", "bucket c-cosbucket"}, p.Inventory())
	p.Hub.AwaitEvent(t, p.ID, "it holds bucket object backup.tar")
}
