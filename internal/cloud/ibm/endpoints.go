package ibm

import (
	"cmp"
	"strings"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// Endpoints are the services' URLs. In those of Power, VPC and Storage, {region} stands for the region.
type Endpoints struct{ IAM, Controller, Manager, Tagging, Power, VPC, Transit, CIS, Storage string }

// endpoint is one field of Endpoints, with its public value and the variable that overrides it in IBM's own tools.
type endpoint struct {
	url              *string
	variable, public string
}

func (e *Endpoints) all() []endpoint {
	return []endpoint{
		{&e.IAM, "IBMCLOUD_AUTH_URL", "https://iam.cloud.ibm.com"},
		{&e.Controller, "IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT", "https://resource-controller.cloud.ibm.com"},
		{&e.Manager, "IBMCLOUD_RESOURCE_MANAGEMENT_API_ENDPOINT", "https://resource-controller.cloud.ibm.com"},
		{&e.Tagging, "IBMCLOUD_GT_API_ENDPOINT", "https://tags.global-search-tagging.cloud.ibm.com"},
		{&e.Power, "IBMCLOUD_POWER_API_ENDPOINT", "https://{region}.power-iaas.cloud.ibm.com"},
		{&e.VPC, "IBMCLOUD_IS_NG_API_ENDPOINT", "https://{region}.iaas.cloud.ibm.com/v1"},
		{&e.Transit, "IBMCLOUD_TG_API_ENDPOINT", "https://transit.cloud.ibm.com/v1"},
		{&e.CIS, "IBMCLOUD_CIS_API_ENDPOINT", "https://api.cis.cloud.ibm.com"},
		{&e.Storage, "IBMCLOUD_COS_ENDPOINT", publicStorage},
	}
}

// ReadEndpoints returns IBM's public endpoints, except those that a variable overrides. insecure names the first
// variable with a URL that credentials may not be sent to.
func ReadEndpoints(variable func(string) string) (endpoints Endpoints, insecure string) {
	for _, each := range endpoints.all() {
		*each.url = strings.TrimSuffix(cmp.Or(variable(each.variable), each.public), "/")
		if insecure == "" && !cloud.IsSecureURL(inRegion(*each.url, "any")) {
			insecure = each.variable
		}
	}
	return endpoints, insecure
}

// Overrides returns the value of each variable, which is "" for a public endpoint.
func (e *Endpoints) Overrides() map[string]string {
	variables := map[string]string{}
	for _, each := range e.all() {
		variables[each.variable] = ""
		if *each.url != each.public {
			variables[each.variable] = *each.url
		}
	}
	return variables
}

func inRegion(location, region string) string {
	return strings.ReplaceAll(location, "{region}", region)
}

// RegionOf returns the PowerVS region of a zone.
func RegionOf(zone string) string { return strings.TrimRight(zone, "-0123456789") }

// vpcRegions maps PowerVS regions to VPC regions.
var vpcRegions = map[string]string{
	"che":      "in-che",
	"dal":      "us-south",
	"eu-de":    "eu-de",
	"in-mum":   "in-mum",
	"lon":      "eu-gb",
	"mad":      "eu-es",
	"mon":      "ca-mon",
	"osa":      "jp-osa",
	"sao":      "br-sao",
	"syd":      "au-syd",
	"tok":      "jp-tok",
	"tor":      "ca-tor",
	"us-east":  "us-east",
	"us-south": "us-south",
	"wdc":      "us-east",
}

// VPCRegionOf returns the VPC region that a zone reaches without global routing.
func VPCRegionOf(zone string) string { return vpcRegions[RegionOf(zone)] }
