package ibm

import (
	"cmp"
	"strings"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// Endpoints are the services' URLs. In those of Power and VPC, {region} stands for the region.
type Endpoints struct{ IAM, Controller, Manager, Tagging, Power, VPC, Transit, CIS string }

// ReadEndpoints returns IBM's public endpoints, except those that a variable overrides. The variables are those that
// IBM's own tools read. insecure names the first variable with a URL that credentials may not be sent to.
func ReadEndpoints(variable func(string) string) (endpoints Endpoints, insecure string) {
	read := func(name, public string) string {
		location := strings.TrimSuffix(cmp.Or(variable(name), public), "/")
		if insecure == "" && !cloud.IsSecureURL(inRegion(location, "any")) {
			insecure = name
		}
		return location
	}
	endpoints = Endpoints{
		IAM:        read("IBMCLOUD_AUTH_URL", "https://iam.cloud.ibm.com"),
		Controller: read("IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT", "https://resource-controller.cloud.ibm.com"),
		Manager:    read("IBMCLOUD_RESOURCE_MANAGEMENT_API_ENDPOINT", "https://resource-controller.cloud.ibm.com"),
		Tagging:    read("IBMCLOUD_GT_API_ENDPOINT", "https://tags.global-search-tagging.cloud.ibm.com"),
		Power:      read("IBMCLOUD_POWER_API_ENDPOINT", "https://{region}.power-iaas.cloud.ibm.com"),
		VPC:        read("IBMCLOUD_IS_NG_API_ENDPOINT", "https://{region}.iaas.cloud.ibm.com/v1"),
		Transit:    read("IBMCLOUD_TG_API_ENDPOINT", "https://transit.cloud.ibm.com/v1"),
		CIS:        read("IBMCLOUD_CIS_API_ENDPOINT", "https://api.cis.cloud.ibm.com"),
	}
	return endpoints, insecure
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
