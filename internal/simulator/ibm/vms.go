package ibm

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"time"
)

const vmsPath = workspacePath + "/pvm-instances"

var vmRoutes = []route{
	{"GET", vmsPath, withWorkspace(listVMs)},
	{"POST", vmsPath, withWorkspace(createVM)},
	{"GET", vmsPath + "/{instance}", withWorkspaceChild(kindVM, show(describeVM))},
	{"DELETE", vmsPath + "/{instance}", withWorkspaceChild(kindVM, deleteUnused(http.StatusOK))},
}

type vmDocument struct {
	ID       string              `json:"pvmInstanceID"`
	Name     string              `json:"serverName"`
	CRN      string              `json:"crn"`
	Status   string              `json:"status"`
	Task     string              `json:"taskState,omitempty"`
	Created  time.Time           `json:"creationDate"`
	Health   map[string]string   `json:"health"`
	Fault    map[string]string   `json:"fault,omitempty"`
	Networks []map[string]string `json:"networks"`
	vmSettings
}

// vmSettings are the fields that are the same in a request and in a response.
type vmSettings struct {
	Image         string  `json:"imageID"`
	SystemType    string  `json:"sysType"`
	ProcessorType string  `json:"procType"`
	Processors    float64 `json:"processors"`
	Memory        float64 `json:"memory"`
}

func macOf(vm *resource) string {
	address, _ := netip.ParseAddr(vm.Address)
	octets := address.As16()
	return fmt.Sprintf("fa:16:3e:00:%02x:%02x", octets[14], octets[15])
}

func describeVM(c *call, vm *resource) vmDocument {
	document := vmDocument{
		ID:      vm.ID,
		Name:    vm.Name,
		CRN:     c.crn(vm),
		Status:  vm.State,
		Created: vm.Created,
		Health:  map[string]string{"status": "PENDING"},
	}
	_ = json.Unmarshal(vm.Request, &document.vmSettings) // A seeded VM has no request.
	switch {
	case vm.Next == stateRemoved:
		document.Task = "deleting"
	case vm.isReady():
		document.Health["status"] = "WARNING"
	case vm.isFailed():
		document.Fault = map[string]string{"message": vm.Fault}
	}

	for _, id := range vm.Uses {
		network := c.byID(kindNetwork, id)
		if network == nil {
			continue
		}
		attached := map[string]string{"networkID": id, "networkName": network.Name, "macAddress": macOf(vm)}
		// On a DHCP network, only the server's leases show the address.
		if !c.hasDHCPServer(id) {
			attached["ipAddress"] = vm.Address
		}
		document.Networks = append(document.Networks, attached)
	}
	return document
}

func listVMs(c *call, workspace *resource) reply {
	vms := c.children(kindVM, workspace.ID)
	if c.behavior.ListsDHCPServersAsVMs {
		vms = append(vms, c.children(kindDHCP, workspace.ID)...)
	}
	return listReply(c, "pvmInstances", vms, describeListedVM)
}

// describeListedVM gives a VM's networks only by name, as the real list does.
func describeListedVM(c *call, vm *resource) vmDocument {
	document := describeVM(c, vm)
	for _, attached := range document.Networks {
		delete(attached, "networkID")
	}
	return document
}

type vmRequest struct {
	ServerName, ImageID, ProcType, SysType, KeyPairName string
	Memory, Processors                                  float64
	Networks                                            []struct{ NetworkID string }
	UserData                                            []byte
	UserTags                                            []string
}

var vmName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,47}$`)

// processorSteps holds, for each processor type, the unit in which processors are allotted.
var processorSteps = map[string]float64{"shared": 0.25, "capped": 0.25, "dedicated": 1}

func (v vmRequest) hasValidSize() bool {
	step, known := processorSteps[v.ProcType]
	return known && v.Processors >= step && math.Mod(v.Processors, step) == 0 && v.Memory >= 2
}

func (v vmRequest) validate(c *call, workspace *resource) reply {
	image := c.byID(kindImage, v.ImageID)
	switch {
	case !vmName.MatchString(v.ServerName) || !validTags(v.UserTags):
		return c.invalid("the server name may have at most 47 letters, digits, dashes and underscores")
	case image == nil || image.Parent != workspace.ID || !image.isReady():
		return c.invalid("the image %s is not available", v.ImageID)
	case !v.hasValidSize():
		return c.invalid("%v %s processors with %v GB of memory is not a valid size",
			v.Processors, v.ProcType, v.Memory)
	case !c.mayUseSystemType(workspace.Place, v.SysType):
		return c.invalid("the system type %s is not available", v.SysType)
	case v.KeyPairName != "" && c.byName(kindSSHKey, "", v.KeyPairName) == nil:
		return c.invalid("the SSH key %s does not exist", v.KeyPairName)
	case len(v.UserData) > 63<<10:
		return c.invalid("the user data is larger than 63 KB")
	case len(v.Networks) == 0:
		return c.invalid("a network is required")
	case c.byName(kindVM, workspace.ID, v.ServerName) != nil:
		return c.fail(http.StatusConflict, "", "the server name %s is in use", v.ServerName)
	}
	return reply{}
}

func (a *account) mayUseSystemType(zone, systemType string) bool {
	isClosed := slices.Contains(Power9Types, systemType) && len(a.children(kindPower9, "")) == 0
	return slices.Contains(systemTypesOf(zone), systemType) && !isClosed
}

func createVM(c *call, workspace *resource) reply {
	var body vmRequest
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	if refusal := body.validate(c, workspace); refusal.failed() {
		return refusal
	}

	vm := &resource{
		Kind:    kindVM,
		Name:    body.ServerName,
		Place:   workspace.Place,
		Parent:  workspace.ID,
		Tags:    body.UserTags,
		Uses:    []string{workspace.ID},
		Cluster: readJoinConfig(body.UserData).server(),
		Address: c.nextAddress(),
	}
	for _, attached := range body.Networks {
		if network := c.byID(kindNetwork, attached.NetworkID); network == nil || network.Parent != workspace.ID {
			return c.invalid("the network %s does not exist", attached.NetworkID)
		}
		vm.Uses = append(vm.Uses, attached.NetworkID)
	}

	if refusal := c.addWithinQuota(vm); refusal.failed() {
		return refusal
	}
	c.add(&resource{
		Kind:     kindVolume,
		Name:     vm.Name + "-boot",
		Place:    vm.Place,
		Parent:   vm.Parent,
		Address:  vm.ID,
		Bootable: true,
		Implicit: true,
	})
	return jsonReply(http.StatusCreated, []vmDocument{describeVM(c, vm)})
}

// nextAddress allots an address in 198.18.0.0/16, which is reserved for benchmarks, and so is nobody's network.
func (a *account) nextAddress() string {
	a.Serial++
	return fmt.Sprintf("198.18.%d.%d", a.Serial/250%250, a.Serial%250+2)
}
