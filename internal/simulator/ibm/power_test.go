package ibm

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	inSpace     = global + "/pcloud/v1/cloud-instances/space"
	instances   = inSpace + "/pvm-instances"
	dhcpServers = inSpace + "/services/dhcp"
	imports     = inSpace + "/cos-images"
)

// newPowerUser returns a user of the workspace "space". Like the workspace "other", that has an image and a network.
func newPowerUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t,
		Prerequisite{Kind: "ssh_key", Name: "key"},
		Prerequisite{Kind: "bucket_object", Name: ObjectName("us-east", "bucket", "file")},
	)
	for _, id := range []string{"space", "other"} {
		contents := []Prerequisite{{Kind: "image", ID: id + "-image"}, {Kind: "network", ID: id + "-network"}}
		u.seed(Prerequisite{Kind: "workspace", ID: id, Place: "dal12", Children: contents})
	}
	u.crn = u.get(workspaces + "/space").text("crn")
	return u
}

func onNetwork(id string) object { return object{"networks": []object{{"networkID": id}}} }

func vmNamed(name string) object {
	return with(onNetwork("space-network"), object{
		"serverName":  name,
		"imageID":     "space-image",
		"sysType":     "s1022",
		"procType":    "shared",
		"processors":  0.25,
		"memory":      2,
		"keyPairName": "key",
	})
}

func TestWhichWorkspacesAreRefused(t *testing.T) {
	u := newUser(t)
	u.create(workspaces, workspaceNamed("a name need not be unique"))
	u.requireRefusals(workspaces, workspaceNamed("a name need not be unique"), []refusal{
		{object{"target": "dal99"}, "is not offered in dal99"},
		{object{"resource_plan_id": "free"}, "the plan free is not offered"},
		{object{"resource_group": "none"}, "the resource group none does not exist"},
		{object{"tags": []string{strings.Repeat("a", 129)}}, "a tag is not valid"},
	})
}

func TestACallIntoAWorkspaceNeedsItsCRNItsRegionAndAnActiveWorkspace(t *testing.T) {
	u := newPowerUser(t)
	u.get(global+"/pcloud/v1/cloud-instances/other/images").refused(http.StatusForbidden, "gives no access")
	u.get(inSpace+"/images/other-image").refused(http.StatusNotFound, "does not exist")

	const images = ".power-iaas.cloud.ibm.com/pcloud/v1/cloud-instances/space/images"
	require.Equal(t, "space-image", u.get("https://dal"+images).text("images.imageID"))
	u.get("https://lon"+images).refused(http.StatusBadRequest, "not in the region lon")

	for _, state := range []string{"provisioning", "failed"} {
		require.NoError(t, u.service.SetState("a", "workspace", "space", state))
		u.get(instances).refused(http.StatusBadRequest, "the workspace is not active")
	}
}

func TestAWorkspaceIsDeletedWithItsContentsOnceItHasNoVMs(t *testing.T) {
	u := newPowerUser(t)
	u.create(dhcpServers, object{"name": "net"})
	vm := u.post(instances, vmNamed("vm")).text("pvmInstanceID")
	u.delete(workspaces+"/space").refused(http.StatusConflict, "in use by instance vm")

	u.delete(instances + "/" + vm).succeeded()
	u.delete(workspaces + "/space").succeeded()
	require.Equal(t, "removed", u.get(workspaces+"/space").text("state"))
	require.Equal(t, "other", u.get(workspaces+"?resource_id="+powerService).text("resources.name"))
	u.get(instances).refused(http.StatusForbidden, "gives no access")
	require.Empty(t, u.inventory())
}

func TestWhichVMsAreRefused(t *testing.T) {
	u := newPowerUser(t)
	longest := strings.Repeat("a", 47)
	u.requireRefusals(instances, vmNamed(longest), []refusal{
		{object{"serverName": longest + "a"}, "at most 47 letters"},
		{object{"serverName": "a.b"}, "at most 47 letters"},
		{object{"imageID": "none"}, "the image none is not available"},
		{object{"imageID": "other-image"}, "the image other-image is not available"},
		{object{"processors": 0.3}, "is not a valid size"},
		{object{"processors": 0}, "is not a valid size"},
		{object{"procType": "dedicated", "processors": 1.5}, "is not a valid size"},
		{object{"procType": "Shared"}, "is not a valid size"},
		{object{"memory": 1}, "is not a valid size"},
		{object{"sysType": "e1180"}, "the system type e1180 is not available"},
		{object{"sysType": "s922"}, "the system type s922 is not available"},
		{object{"keyPairName": "none"}, "the SSH key none does not exist"},
		{object{"userData": make([]byte, 63<<10+1)}, "larger than 63 KB"},
		{object{"networks": nil}, "a network is required"},
		{onNetwork("other-network"), "the network other-network does not exist"},
	})
	u.post(instances, vmNamed(longest)).refused(http.StatusConflict, "is in use")
}

func TestAVMThatIsBeingDeletedShowsThatOnlyInItsTask(t *testing.T) {
	u := newPowerUser(t)
	vm := instances + "/" + u.post(instances, vmNamed("vm")).text("pvmInstanceID")
	require.Empty(t, u.get(vm).texts("taskState"))

	u.pause()
	u.delete(vm).succeeded()
	require.Equal(t, "ACTIVE", u.get(vm).text("status"))
	require.Equal(t, "deleting", u.get(vm).text("taskState"))
}

func TestOnADHCPNetworkOnlyALeaseShowsTheAddressOfAVM(t *testing.T) {
	u := newPowerUser(t)
	created := u.post(dhcpServers, object{"name": "net"})
	require.Empty(t, created.texts("network.id"), "a server that is being built names no network")
	server := dhcpServers + "/" + created.text("id")
	network := u.get(server).text("network.id")

	u.pause()
	static := u.post(instances, vmNamed("static")).text("networks.ipAddress")
	leased := u.post(instances, with(vmNamed("leased"), onNetwork(network)))
	require.Empty(t, leased.texts("networks.ipAddress"))
	require.Empty(t, u.get(server).texts("leases.instanceIP"), "the VM has not booted")

	u.resume()
	require.Equal(t, leased.text("networks.macAddress"), u.get(server).text("leases.instanceMacAddress"))
	require.NotEqual(t, static, u.get(server).text("leases.instanceIP"))

	u.behave(func(b *Behavior) { b.Frozen["lease"] = true })
	require.Empty(t, u.get(server).texts("leases.instanceIP"))
}

func TestADHCPServerIsDeletedWithItsNetworkOnceNoVMIsOnThat(t *testing.T) {
	u := newPowerUser(t)
	server := dhcpServers + "/" + u.create(dhcpServers, object{"name": "net"})
	network := u.get(server).text("network.id")
	vm := u.post(instances, with(vmNamed("vm"), onNetwork(network))).text("pvmInstanceID")
	u.delete(server).refused(http.StatusBadRequest, "still has the instance vm attached")

	u.delete(instances + "/" + vm).succeeded()
	u.delete(server).succeeded()
	require.Equal(t, []string{"space-network"}, u.get(inSpace+"/networks").texts("networks.networkID"))
}

func importOf(image, file string) object {
	return object{
		"imageName":     image,
		"region":        "us-east",
		"bucketName":    "bucket",
		"imageFilename": file,
		"bucketAccess":  "public",
	}
}

func TestAWorkspaceImportsOneImageAtATime(t *testing.T) {
	u := newPowerUser(t)
	u.pause()
	u.requireRefusals(imports, with(importOf("first", "file"), object{"userTags": []string{"team:a"}}), []refusal{
		{object{"imageName": "rhcos-4.18"}, "is not valid"},
		{object{"bucketAccess": "private"}, "needs an access key"},
	})
	u.post(imports, importOf("second", "file")).refused(http.StatusConflict, "is still running")
	require.Equal(t, []string{"job first"}, u.inventory())

	u.resume()
	require.Equal(t, "completed", u.get(imports).text("status.state"))
	require.Equal(t, []string{"image first"}, u.inventory())
	require.Equal(t, []string{"team:a"}, u.tags(u.get(inSpace + "/images").texts("images.crn")[1]))
	u.post(imports, importOf("first", "file")).refused(http.StatusUnprocessableEntity, "an image named first exists")

	second := u.create(imports, importOf("second", "file"))
	require.Equal(t, second, u.get(imports).text("id"))
}

func TestTheImportOfAMissingFileIsAcceptedAndThenFails(t *testing.T) {
	u := newPowerUser(t)
	job := u.get(inSpace + "/jobs/" + u.create(imports, importOf("image", "typo")))
	require.Equal(t, "failed", job.text("status.state"))
	require.Equal(t, "the file typo was not found in the bucket bucket", job.text("status.message"))
	require.Empty(t, u.inventory())
}

func TestACancelledImportLeavesAnImageOnlyIfTheCancellationFails(t *testing.T) {
	for failure, want := range map[string][]string{"": nil, "too late": {"image new"}} {
		u := newPowerUser(t)
		u.behave(func(b *Behavior) { b.Failing["cancellation"] = failure })
		u.pause()
		job := inSpace + "/jobs/" + u.create(imports, importOf("new", "file"))
		u.delete(job).succeeded()

		u.resume()
		u.get(job).refused(http.StatusNotFound, "does not exist")
		require.Equal(t, want, u.inventory(), failure)
	}
}
