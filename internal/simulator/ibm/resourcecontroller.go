package ibm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// The catalogue's ids of two services, and of the only plan of PowerVS.
const (
	powerService = "abd259f0-9990-11e8-acc8-b9f54a8f1661"
	cisService   = "75874a60-cb12-11e7-948e-37ac098eb1b9"
	powerPlan    = "f165dd34-3a40-423b-9d95-e90a23f724dd"
)

// instanceKinds holds the kind of each service's instances.
var instanceKinds = map[string]string{powerService: kindWorkspace, cisService: kindCIS, storageService: kindStorage}

var controllerRoutes = []route{
	{"GET", "/v2/resource_groups", listResourceGroups},
	{"GET", "/v2/resource_groups/{resource_group}", withResource(kindResourceGroup, show(describeResourceGroup))},
	{"GET", "/v2/resource_instances", listInstances},
	{"POST", "/v2/resource_instances", createInstance},
	{"GET", "/v2/resource_instances/{workspace}", getInstance},
	{"DELETE", "/v2/resource_instances/{workspace}", deleteInstance},
}

type instanceDocument struct {
	ID        string            `json:"id"`
	GUID      string            `json:"guid"`
	CRN       string            `json:"crn"`
	Name      string            `json:"name"`
	Zone      string            `json:"region_id"`
	State     string            `json:"state"`
	Created   time.Time         `json:"created_at"`
	Operation map[string]string `json:"last_operation"`
}

func describeInstance(c *call, r *resource) instanceDocument {
	return instanceDocument{
		ID:        c.crn(r),
		GUID:      r.ID,
		CRN:       c.crn(r),
		Name:      r.Name,
		Zone:      r.Place,
		State:     r.State,
		Created:   r.Created,
		Operation: map[string]string{"description": r.Fault},
	}
}

func describeResourceGroup(c *call, group *resource) map[string]string {
	return map[string]string{"id": group.ID, "crn": c.crn(group), "name": group.Name, "state": group.State}
}

func listResourceGroups(c *call) reply {
	return listReply(c, "resources", c.visible(c.children(kindResourceGroup, "")), describeResourceGroup)
}

// listInstances leaves out the instances that are neither active nor provisioning, unless the query names their state.
func listInstances(c *call) reply {
	states := []string{"active", "provisioning"}
	if state := c.query("state"); state != "" {
		states = []string{state}
	}
	instances := slices.DeleteFunc(c.children(instanceKinds[c.query("resource_id")], ""), func(r *resource) bool {
		return !slices.Contains(states, r.State)
	})
	items, next := paginate(c, describeListed(c, c.visible(instances), describeInstance))
	page := struct {
		Rows      int                `json:"rows_count"`
		Next      *string            `json:"next_url"`
		Resources []instanceDocument `json:"resources"`
	}{Rows: len(items), Resources: items}
	if next != nil {
		page.Next = &next.Href
	}
	return jsonReply(http.StatusOK, page)
}

// getInstance also finds a deleted workspace, as the real service does.
func getInstance(c *call) reply {
	id := c.PathValue(kindWorkspace)
	for _, r := range c.Resources {
		if (r.Kind == kindWorkspace || r.Kind == kindStorage) && r.ID == id {
			return jsonReply(http.StatusOK, describeInstance(c, r))
		}
	}
	return c.notFound(kindWorkspace, id)
}

func deleteInstance(c *call) reply {
	id := c.PathValue(kindWorkspace)
	instance := cmp.Or(c.byID(kindWorkspace, id), c.byID(kindStorage, id))
	if instance == nil {
		return c.notFound("instance", id)
	}
	return deleteUnused(http.StatusAccepted)(c, instance)
}

type workspaceRequest struct {
	Name, Target string
	Group        string `json:"resource_group"`
	Plan         string `json:"resource_plan_id"`
	Tags         []string
}

// createInstance accepts a name that another instance has, as the real service does.
func createInstance(c *call) reply {
	var body workspaceRequest
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	isStorage := body.Plan == storagePlan && body.Target == "global"
	switch {
	case !isStorage && (body.Plan != powerPlan || !slices.Contains(zones, body.Target)):
		return c.invalid("the plan %s is not offered in %s", body.Plan, body.Target)
	case c.byID(kindResourceGroup, body.Group) == nil:
		return c.invalid("the resource group %s does not exist", body.Group)
	case body.Name == "" || !validTags(body.Tags):
		return c.invalid("the name or a tag is not valid")
	}

	instance := &resource{Kind: kindWorkspace, Name: body.Name, Place: body.Target, Tags: body.Tags}
	if isStorage {
		instance.Kind = kindStorage
	}
	return create(c, http.StatusAccepted, instance, describeInstance)
}
