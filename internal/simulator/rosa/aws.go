package rosa

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
)

// AWSPrefix starts the names of an AWS account's services, since IBM Cloud has an IAM too.
const AWSPrefix = "aws-"

// awsAccount returns an account, which is empty at first. Each organization has accounts of its own, so that tests
// share no names and no quotas.
func (s *Service) awsAccount(organization, id string) *amazon.Account {
	if account := s.state.AWS[organization][id]; account != nil {
		return account
	}
	return amazon.NewAccount(id)
}

// ServeAWS serves a request to IAM, CloudFormation or EC2. Tests call it to act as somebody else.
func (s *Service) ServeAWS(organization string, request amazon.Request) (status int, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	account := s.awsAccount(organization, accountOf(request.Caller))
	if s.state.AWS[organization] == nil {
		s.state.AWS[organization] = map[string]*amazon.Account{}
	}
	s.state.AWS[organization][account.ID] = account

	err := s.storeIfChanged(account, func() { status, body = account.Serve(request, s.behavior(organization).AWS) })
	if err != nil {
		return http.StatusInternalServerError, amazon.Failure(request.Service, "InternalFailure", err.Error())
	}
	return status, body
}

func (s *Service) serveAccount(w http.ResponseWriter, r *http.Request) {
	signed := signatureOf(r)
	request := amazon.Request{Service: signed.service, Region: signed.region, Caller: callerARN(r), Form: r.PostForm}
	status, body := s.ServeAWS(s.OrganizationOf(signed.accessKey), request)
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// serveQuotas serves GetServiceQuota of AWS Service Quotas.
func (s *Service) serveQuotas(w http.ResponseWriter, r *http.Request) {
	var request struct{ ServiceCode, QuotaCode string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	s.mu.Lock()
	defer s.mu.Unlock()
	behavior := s.behavior(s.OrganizationOf(signatureOf(r).accessKey))
	value, known := map[string]int{
		"ec2 L-1216C47A": behavior.VCPUQuota,
		"ec2 L-0263D0A3": behavior.AWS.ElasticIPs,
		"vpc L-F678F1CE": behavior.AWS.VPCs,
	}[request.ServiceCode+" "+request.QuotaCode]

	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	if !known {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"__type": "NoSuchResourceException", "Message": "That quota is not simulated"}`)
		return
	}
	fmt.Fprintf(w, `{"Quota": {"Value": %d}}`, value)
}

// subnets returns the seeded subnets, of which little is known, and those of an organization's stacks.
func (s *Service) subnets(organization string) map[string]amazon.Subnet {
	known := s.state.Prerequisites
	subnets := map[string]amazon.Subnet{}
	for id, zone := range known.Subnets {
		subnets[id] = amazon.Subnet{VPC: "vpc-simulated", Zone: zone, Public: slices.Contains(known.PublicSubnets, id)}
	}
	for _, account := range s.state.AWS[organization] {
		maps.Copy(subnets, account.Subnets())
	}
	return subnets
}

// checkSubnetOfStack returns why a cluster cannot use a subnet, or "".
func checkSubnetOfStack(id string, subnet amazon.Subnet, d clusterDocument) string {
	d.setDefaults()
	machines, _ := netip.ParsePrefix(d.Network.Machines)
	addresses, err := netip.ParsePrefix(subnet.CIDR)
	switch {
	case subnet.Unfit != "":
		return fmt.Sprintf("Subnet '%s' %s", id, subnet.Unfit)
	case err == nil && !machines.Contains(addresses.Addr()):
		return fmt.Sprintf("Subnet '%s' is outside the machine CIDR '%s'", id, d.Network.Machines)
	}
	return ""
}

// roleUse is how the service uses a role.
type roleUse struct {
	arn, principal string
	// keys are the condition keys of the request that assumes it.
	keys map[string]string
	// policy has to be attached, unless it is empty.
	policy string
}

// checkRole returns why a role cannot be used, or "". A seeded role always can.
func (s *Service) checkRole(organization string, use roleUse) string {
	if slices.Contains(s.state.Prerequisites.Roles, use.arn) {
		return ""
	}
	var role *amazon.Role
	if strings.Contains(use.arn, ":role/") {
		role = s.awsAccount(organization, accountOf(use.arn)).Assumable(s.behavior(organization).AWS)[use.arn]
	}
	switch {
	case role == nil:
		return fmt.Sprintf("Failed to assume the role '%s': it does not exist", use.arn)
	case !role.Trust.Allows(use.principal, use.keys):
		return fmt.Sprintf("Failed to assume the role '%s': it does not trust '%s'", use.arn, use.principal)
	case len(role.Policies) == 0, use.policy != "" && !slices.Contains(role.Policies, managedPolicy(use.policy)):
		return fmt.Sprintf("The role '%s' lacks its policy %s", use.arn, use.policy)
	}
	return ""
}

func installerUse(aws awsDocument) roleUse {
	keys := map[string]string{"sts:ExternalId": aws.STS.ExternalID}
	return roleUse{aws.STS.Installer, redHatRole(installerPrincipal), keys, "ROSAInstallerPolicy"}
}

// checkRoles is for an install and an uninstall. It leaves out the worker role, which is first used during the install.
func (s *Service) checkRoles(organization string, aws awsDocument) string {
	installer := installerUse(aws)
	support := roleUse{aws.STS.Support, redHatRole(supportPrincipal), installer.keys, "ROSASRESupportPolicy"}
	uses := []roleUse{installer, support}

	account := s.awsAccount(organization, aws.Account)
	issuer := issuerOf(aws.STS.OIDC.ID)
	for _, given := range aws.STS.Operators {
		i := slices.IndexFunc(operators, func(o operator) bool {
			return o.namespace == given.Namespace && o.name == given.Name
		})
		switch {
		case i < 0:
			return fmt.Sprintf("There is no operator '%s/%s'", given.Namespace, given.Name)
		case !slices.Contains(s.state.Prerequisites.Roles, given.RoleARN) && len(account.IAM.Roles) > 0 &&
			!account.Accepts(issuer, "openshift"):
			return fmt.Sprintf("The account has no OIDC provider for '%s'", issuer)
		}
		for name := range strings.FieldsSeq(operators[i].serviceAccounts) {
			subject := "system:serviceaccount:" + given.Namespace + ":" + name
			keys := map[string]string{strings.TrimPrefix(issuer, "https://") + ":sub": subject}
			uses = append(uses, roleUse{given.RoleARN, account.ProviderARN(issuer), keys, operators[i].policy})
		}
	}

	for _, use := range uses {
		if reason := s.checkRole(organization, use); reason != "" {
			return reason
		}
	}
	return ""
}
