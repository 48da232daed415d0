package ibm

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	instances "github.com/IBM-Cloud/power-go-client/power/client/p_cloud_p_vm_instances"
	"github.com/IBM-Cloud/power-go-client/power/models"
)

// Interface is a VM's network interface. On a DHCP network it may have no Address.
type Interface struct{ Network, NetworkName, MAC, Address, ExternalAddress string }

func readVM(from *models.PVMInstanceReference) Resource {
	vm := newResource(from.PvmInstanceID, from.ServerName, new(string(from.Crn)), from.Status, &from.CreationDate)
	fault := orEmpty(from.Fault)
	vm.Health = orEmpty(from.Health).Status
	vm.Fault = strings.Trim(fault.Message+": "+fault.Details, ": ")
	vm.Settings = VMSettings{
		Image:         text(from.ImageID),
		SystemType:    from.SysType,
		ProcessorType: text(from.ProcType),
		Processors:    *orEmpty(from.Processors),
		MemoryGiB:     *orEmpty(from.Memory),
	}
	if strings.EqualFold(from.TaskState, "deleting") {
		vm.Phase = Deleting
	}
	for _, network := range from.Networks {
		if network != nil {
			vm.Interfaces = append(vm.Interfaces, Interface{
				Network:         network.NetworkID,
				NetworkName:     network.NetworkName,
				MAC:             strings.ToLower(network.MacAddress),
				Address:         network.IPAddress,
				ExternalAddress: network.ExternalIP,
			})
		}
	}
	return vm
}

func (v *View) listVMs(ctx context.Context, place Place) ([]Resource, error) {
	params := &instances.PcloudPvminstancesGetallParams{Context: ctx, CloudInstanceID: place.Parent}
	found, err := instances.New(v.power(place)).PcloudPvminstancesGetall(params, nil)
	if err != nil {
		return nil, err
	}
	vms := readPointers(orEmpty(found.Payload).PvmInstances, readVM)
	if len(vms) == 0 {
		return nil, nil
	}

	// The list gives a VM's networks only by name.
	networks, err := v.networksByName(ctx, place)
	for _, vm := range vms {
		for i, attached := range vm.Interfaces {
			vm.Interfaces[i].Network = cmp.Or(attached.Network, networks[attached.NetworkName])
		}
	}
	return vms, err
}

func (v *View) getVM(ctx context.Context, ref Ref) (Resource, error) {
	params := &instances.PcloudPvminstancesGetParams{Context: ctx, CloudInstanceID: ref.Parent, PvmInstanceID: ref.ID}
	found, err := instances.New(v.power(ref.Place)).PcloudPvminstancesGet(params, nil)
	from := orEmpty(orEmpty(found).Payload)
	return readVM(&models.PVMInstanceReference{
		PvmInstanceID: from.PvmInstanceID,
		ServerName:    from.ServerName,
		Crn:           from.Crn,
		Status:        from.Status,
		CreationDate:  from.CreationDate,
		Fault:         from.Fault,
		Health:        from.Health,
		TaskState:     from.TaskState,
		Networks:      from.Networks,
		ImageID:       from.ImageID,
		SysType:       from.SysType,
		ProcType:      from.ProcType,
		Processors:    from.Processors,
		Memory:        from.Memory,
	}), err
}

// VMSettings are what a VM is created from.
type VMSettings struct {
	Image, Network            string
	SystemType, ProcessorType string
	Processors, MemoryGiB     float64
	SSHKey                    string
	UserData                  []byte
}

// CreateVM creates a VM.
func (v *View) CreateVM(ctx context.Context, request CreateRequest, settings VMSettings) (string, error) {
	body := &models.PVMInstanceCreate{
		ServerName:  &request.Name,
		ImageID:     &settings.Image,
		Networks:    []*models.PVMInstanceAddNetwork{{NetworkID: &settings.Network}},
		SysType:     settings.SystemType,
		ProcType:    new(strings.ToLower(settings.ProcessorType)),
		Processors:  &settings.Processors,
		Memory:      &settings.MemoryGiB,
		KeyPairName: settings.SSHKey,
		UserData:    base64.StdEncoding.EncodeToString(settings.UserData),
		UserTags:    request.OwnerTags.tags(),
	}
	return v.create(ctx, VM, request, func(ctx context.Context) (*string, error) {
		params := &instances.PcloudPvminstancesPostParams{Context: ctx, CloudInstanceID: request.Parent, Body: body}
		// The SDK has a result for each of the statuses 200, 201 and 202.
		ok, created, accepted, err := instances.New(v.power(request.Place)).PcloudPvminstancesPost(params, nil)
		vms := slices.Concat(orEmpty(ok).Payload, orEmpty(created).Payload, orEmpty(accepted).Payload)
		if len(vms) == 0 {
			return nil, err
		}
		return orEmpty(vms[0]).PvmInstanceID, err
	})
}

func (v *View) removeVM(ctx context.Context, ref Ref) error {
	params := &instances.PcloudPvminstancesDeleteParams{
		Context:         ctx,
		CloudInstanceID: ref.Parent,
		PvmInstanceID:   ref.ID,
	}
	_, err := instances.New(v.power(ref.Place)).PcloudPvminstancesDelete(params, nil)
	return err
}
