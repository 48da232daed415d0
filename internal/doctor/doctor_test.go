package doctor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/cli/seeds"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/doctor"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv/models"
)

// account is a simulation that has what one of the examples needs.
type account struct {
	*simulator.Simulator
	t       *testing.T
	dir     string
	example string
	options doctor.Options
}

func newAccount(t *testing.T, example string) *account {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "examples", example))
	require.NoError(t, err)
	a := &account{t: t, dir: t.TempDir(), example: string(content)}
	a.Simulator, err = simulator.Open(clusters.Options{Dir: a.dir, Ports: &local.Ports{}}, nil)
	require.NoError(t, err)
	t.Cleanup(a.Close)
	server := httptest.NewServer(models.Check(a.Simulator, func(violation string) { t.Error(violation) }))
	t.Cleanup(server.Close)

	base := url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/"}
	client := simulator.NewClient(base, server.Client().Transport)
	require.NoError(t, client.Seed(t.Context(), seeds.For(a.objects())))
	a.options.Simulated = true
	a.options.Cloud, err = client.Environment(t.Context())
	require.NoError(t, err)
	return a
}

func (a *account) objects() []*unstructured.Unstructured {
	var reader document.Reader
	reader.Read(document.File{Content: []byte(a.example)})
	require.Empty(a.t, reader.Problems)
	var objects []*unstructured.Unstructured
	for _, each := range reader.Documents {
		if each.GetKind() != "ROSAOCMRoleConfig" {
			each.SetNamespace("default")
		}
		objects = append(objects, each.Unstructured)
	}
	return objects
}

// edit changes the file, and not the account.
func (a *account) edit(from, to string) {
	require.Contains(a.t, a.example, from)
	a.example = strings.ReplaceAll(a.example, from, to)
}

func (a *account) setROSA(change func(*rosa.Behavior)) { a.ROSA.SetBehavior("simulated", change) }

func (a *account) allow(key string, services ...string) {
	change := func(behavior *ibm.Behavior) { behavior.Permissions["replace-me"+key] = services }
	require.NoError(a.t, a.IBM.SetBehavior(ibm.DefaultAccount, change))
}

func (a *account) fail(path string, status int) {
	a.Inject(simulator.Fault{
		Organization: "simulated", Method: http.MethodGet, Path: regexp.MustCompile(path), Status: status, Times: 100,
	})
}

func (a *account) seedMany(count int, kind, place string) {
	for i := range count {
		seed := ibm.Prerequisite{Kind: kind, Name: fmt.Sprint(place, i), Place: place}
		require.NoError(a.t, a.IBM.Seed(ibm.DefaultAccount, []ibm.Prerequisite{seed}))
	}
}

// findings returns the checks that have not passed, as "Result name: message".
func (a *account) findings() []string {
	a.options.Files = a.objects()
	a.options.Selects = func(*unstructured.Unstructured) bool { return true }
	checks := doctor.Run(a.t.Context(), a.options)
	require.NotEmpty(a.t, checks)

	var found []string
	for _, check := range checks {
		if check.Result != doctor.Passed {
			found = append(found, fmt.Sprintf("%s %s: %s", check.Result, check.Name, check.Message))
		}
	}
	return slices.Compact(found)
}

// The only requests that are no GETs log in, or ask a question.
var (
	notGET   = regexp.MustCompile(`.*"method":"[^G].*`)
	harmless = regexp.MustCompile(`"service":"(iam|sso|sts|servicequotas)"|/aws_inquiries/vpcs|` +
		`"action":"(Get|List|Describe|Simulate)`)
)

func (a *account) requireNothingChanged() {
	calls, _ := os.ReadFile(simulator.CallsFile(a.dir))
	for _, call := range notGET.FindAllString(string(calls), -1) {
		require.Regexp(a.t, harmless, call)
	}
}

// cases maps the findings that are expected, as regular expressions with " | " between them, to their cause.
type cases map[string]func(*account)

func (all cases) run(t *testing.T, example string) {
	t.Helper()
	for expected, cause := range all {
		t.Run(expected, func(t *testing.T) {
			t.Parallel()
			a := newAccount(t, example)
			cause(a)
			found := a.findings()
			patterns := strings.Split(expected, " | ")
			if expected == "" {
				patterns = nil
			}
			require.Len(t, found, len(patterns), "%q", found)
			for i, pattern := range patterns {
				require.Regexp(t, "^"+pattern, found[i])
			}
			a.requireNothingChanged()
		})
	}
}

func TestROSA(t *testing.T) {
	const first = "subnet-0a1b2c3d4e5f60001"
	cases{
		"": func(*account) {},
		"Failed Red Hat credentials: .*rejected": func(a *account) {
			a.example += "---\n{apiVersion: v1, kind: Secret, metadata: {name: rosa-creds-secret}, " +
				"stringData: {ocmClientID: id, ocmClientSecret: old}}"
			a.setROSA(func(b *rosa.Behavior) { b.RejectCredentials = true })
		},
		"Failed Red Hat credentials: .*create Secret default/rosa-creds-secret": func(a *account) {
			a.options.Cloud = access.WithoutCredentials(a.options.Cloud.Network)
		},
		"Warning Red Hat credentials: not checked: there are no credentials": func(a *account) {
			a.options.Cloud = access.WithoutCredentials(a.options.Cloud.Network)
			a.options.SecretsMayFollow = true
		},
		"Warning management cluster: .*1.33 | Warning AWS identity: .*manager's own": func(a *account) {
			a.options.Cloud.AWS = access.WithoutCredentials(a.options.Cloud.Network).AWS
			a.options.ManagementVersion = "v1.31.4-eks-1"
		},
		"Warning Red Hat credentials: not checked": func(a *account) { a.fail("current_account", 503) },
		"Failed AWS identity: AWSClusterRoleIdentity ops does not exist": func(a *account) {
			a.edit("  oidcID:", "  identityRef: {kind: AWSClusterRoleIdentity, name: ops}\n  oidcID:")
		},
		"Failed OCM role: .*rosa create ocm-role": func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.NoOCMRole = true })
		},
		"Warning OCM role: not checked":        func(a *account) { a.fail("sts_ocm_role", 403) },
		"Warning billing account: not checked": func(a *account) { a.fail("quota_cost", 403) },
		`Failed billing account: .*\(linked: none\)`: func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.NoBillingAccount = true })
		},
		"Failed billing account: .*999999999999 .*linked: 123456789012": func(a *account) {
			a.edit("  oidcID:", "  billingAccount: \"999999999999\"\n  oidcID:")
		},
		"Failed version: .*no version 4.19.4": func(a *account) { a.edit("4.19.3", "4.19.4") },
		"Failed version: .*no longer installs": func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.WithdrawnVersions = []string{"4.19.3"} })
		},
		"Failed version: .*not in the channel stable-4.17; .*stable-4.19": func(a *account) {
			a.edit("  oidcID:", "  channel: stable-4.17\n  oidcID:")
		},
		"Failed OIDC configuration: .*rosa list oidc-config": func(a *account) { a.edit("oidcID: 2", "oidcID: 3") },
		"Failed subnets: .*no subnet subnet-typo":            func(a *account) { a.edit(first, "subnet-typo") },
		"Failed subnets: .*is public, and the cluster is private": func(a *account) {
			require.NoError(a.t, a.ROSA.Seed(rosa.Prerequisites{PublicSubnets: []string{first}}))
			a.edit("  oidcID:", "  endpointAccess: Private\n  oidcID:")
		},
		"Warning subnets: .*Failed to assume": func(a *account) { a.edit("Installer-Role", "Typo-Role") },
		"Failed vCPU quota: the workers need 20 vCPUs, and the account may run 5": func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.VCPUQuota = 5 })
		},
	}.run(t, "rosa.yaml")
}

func TestAnEmptyAWSAccount(t *testing.T) {
	deny := func(action string) func(*account) {
		return func(a *account) { a.setROSA(func(b *rosa.Behavior) { b.AWS.Denied = []string{action} }) }
	}
	create := func(service string, form url.Values) func(*account) {
		return func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.AWS.Lag = 0 })
			caller := "arn:aws:iam::123456789012:user/somebody"
			request := amazon.Request{Service: service, Region: "eu-west-1", Caller: caller, Form: form}
			status, _ := a.ROSA.ServeAWS("simulated", request)
			require.Equal(a.t, http.StatusOK, status)
		}
	}
	cases{
		"": func(*account) {},
		"Failed AWS rights: a policy forbids iam:DeleteOpenIDConnectProvider": deny("iam:DeleteOpenIDConnectProvider"),
		"Failed AWS rights: a policy forbids iam:CreatePolicy":                deny("iam:CreatePolicy"),
		"Failed AWS rights: a policy forbids ec2:CreateNatGateway":            deny("ec2:CreateNatGateway"),

		"Warning AWS rights: not checked | Warning AWS rights | Warning AWS rights": deny(
			"iam:SimulatePrincipalPolicy",
		),

		"Failed IAM quotas: the account has room for 10 roles, and needs 11": func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.AWS.Roles = 10 })
		},
		"Failed network quotas: .*2 Elastic IPs of 1 free": func(a *account) {
			a.setROSA(func(b *rosa.Behavior) { b.AWS.ElasticIPs = 1 })
		},
		"Failed network quotas: .*6 Elastic IPs of 5 free": func(a *account) {
			a.example += "---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSANetwork, " +
				"metadata: {name: b}, spec: {stackName: b, region: eu-west-1, cidrBlock: 10.9.0.0/16, " +
				"availabilityZoneCount: 4}}"
		},
		"Failed role names: .*Worker-Role exists and was not created by Slipway": create("iam", url.Values{
			"Action":                   {"CreateRole"},
			"RoleName":                 {"shop-HCP-ROSA-Worker-Role"},
			"AssumeRolePolicyDocument": {`{"Statement": [{"Principal": {"Service": "ec2.amazonaws.com"}}]}`},
		}),
		"Failed stack: the stack shop exists": create("cloudformation", url.Values{
			"Action": {"CreateStack"}, "StackName": {"shop"}, "TemplateBody": {"Resources: {}"},
		}),
		"Failed stack: .*first address": func(a *account) { a.edit("10.8.0.0/16", "10.8.1.0/16") },
		"Failed ROSANetwork: typo is neither in the files nor on the hub": func(a *account) {
			a.edit("rosaNetworkRef: {name: shop}", "rosaNetworkRef: {name: typo}")
		},
		"Failed ROSANetwork: .*in the region eu-west-1, and the cluster in us-east-1": func(a *account) {
			a.edit("eu-west-1\n  rosaRole", "us-east-1\n  rosaRole")
		},
		"Failed OCM role: .*ROSAOCMRoleConfig": func(a *account) {
			_, a.example, _ = strings.Cut(a.example, "---")
		},
		"Failed vCPU quota: the workers need 12 vCPUs": func(a *account) {
			a.edit("availabilityZoneCount: 2", "availabilityZoneCount: 3")
			a.setROSA(func(b *rosa.Behavior) { b.VCPUQuota = 8 })
		},
	}.run(t, "rosa-account.yaml")
}

func TestPowerVS(t *testing.T) {
	cases{
		"": func(*account) {},
		"Failed API key: .*rejected | Warning system type: not checked": func(a *account) { a.allow("") },
		"Failed resource group: no resource group matches Typo; create it": func(a *account) {
			a.edit("{name: Default}", "{name: Typo}")
		},
		"Failed transit gateway quota: .*not authorized.*permissions": func(a *account) {
			a.allow("", "powervs", "resource-controller", "vpc")
		},
		"Failed zone: .*no Power Edge Router | Warning system type: s922 is a Power9": func(a *account) {
			a.edit("dal10", "che01")
		},
		"Failed system type: the zone dal10 has no s1122; set systemType to one of": func(a *account) {
			a.edit("      sshKey:", "      systemType: s1122\n      sshKey:")
		},
		"Failed resource group: .*not authorized | Failed Object Storage: .*not authorized": func(a *account) {
			a.edit("zone: dal10", "zone: dal10\n  ignition: {}")
			a.allow("", "powervs", "transit-gateway", "vpc")
		},
		"Warning VPC quota: .*10 VPCs in us-south": func(a *account) { a.seedMany(10, "vpc", "us-south") },
		"Warning transit gateway quota: .*5 transit gateways in us-south": func(a *account) {
			a.seedMany(5, "transit_gateway", "us-south")
		},
		"Warning transit gateway quota: .*10 transit gateways, ": func(a *account) {
			a.seedMany(10, "transit_gateway", "eu-de")
		},
	}.run(t, "powervs.yaml")
}

func TestHostedClusters(t *testing.T) {
	closePorts := func(a *account, names ...string) {
		for _, name := range names {
			require.NoError(a.t, a.IBM.SetState(ibm.DefaultAccount, "security_group_rule", name, ""))
		}
	}
	cases{
		"": func(*account) {},
		"Failed management cluster: .*upgrade it to 1.32 | Warning storage: there is no default": func(a *account) {
			a.options.ManagementVersion = "v1.31.0"
		},
		"Failed hub: .*use a management cluster": func(a *account) { a.options.Simulated = false },
		"Failed ingress key: there is no Secret default/typo": func(a *account) {
			a.edit("Creds: {name: power-ingress}", "Creds: {name: typo}")
		},
		"Failed workspace: .*is in dal10, and spec.zone says dal12": func(a *account) { a.edit("dal10", "dal12") },
		"Failed workspace: no network matches typo": func(a *account) {
			a.edit("{name: workers}", "{name: typo}")
		},
		"Failed workers: .*not authorized": func(a *account) {
			a.allow("-cloud-controller", "vpc", "resource-controller")
		},
		"Failed VPC: no VPC matches typo":        func(a *account) { a.edit("vpc: {name: power", "vpc: {name: typo") },
		"Failed subnet: no subnet matches typo":  func(a *account) { a.edit("power-1", "typo") },
		"Warning ports 80 and 443: .*port 80 of": func(a *account) { closePorts(a, "open-80") },
		"Failed ports 80 and 443: .*port 80 or 443 .*add an inbound rule": func(a *account) {
			closePorts(a, "open-80", "open-443")
		},
		"Failed DNS zone: no zone for example.org": func(a *account) { a.edit("example.com", "example.org") },
		"Failed DNS zone: .*pending.*delegate it": func(a *account) {
			require.NoError(a.t, a.IBM.SetState(ibm.DefaultAccount, "dns_zone", "example.com", "pending"))
		},
		"Warning DNS zone: not checked": func(a *account) { a.fail("/zones", 502) },
		"Failed system type: the zone dal10 has no s1122": func(a *account) {
			a.edit("      memoryGiB:", "      systemType: s1122\n      memoryGiB:")
		},
		"Failed image: no image matches typo": func(a *account) {
			a.edit("imageImport:", "image: {name: typo} #")
		},
	}.run(t, "hosted-powervs.yaml")
}

func TestAnEmptyIBMAccount(t *testing.T) {
	cases{
		"": func(*account) {},
		"Failed service ID quota: .*not authorized | Failed policies: .*not authorized": func(a *account) {
			a.allow("", "powervs", "vpc", "transit-gateway", "resource-controller", "cis")
		},
		"Failed resource group: no resource group matches Typo": func(a *account) { a.edit("Default", "Typo") },
		"Failed DNS zone: ": func(a *account) { a.edit("example.com", "example.org") },
		"Failed zone: .*Power Edge Router | Warning system type": func(a *account) { a.edit("dal10", "che01") },
		"Warning transit gateway quota": func(a *account) {
			a.seedMany(5, "transit_gateway", "us-south")
		},
		"Warning service ID quota: the key sees 1996": func(a *account) {
			seeds := make([]ibm.Prerequisite, 1996)
			for i := range seeds {
				seeds[i] = ibm.Prerequisite{Kind: "service_id", ID: fmt.Sprint(i)}
			}
			require.NoError(a.t, a.IBM.Seed(ibm.DefaultAccount, seeds))
		},
		"Warning image: .*use imageImport": func(a *account) {
			a.edit("imageImport: {bucket: my-public-images, object: node.ova.gz, region: us-south}", "image: {name: a}")
		},
	}.run(t, "hosted-powervs-account.yaml")
}
