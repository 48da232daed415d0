package amazon

import (
	"context"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// callEC2 sends a request by hand, because the SDK's package for these few calls takes minutes to compile.
func callEC2[Reply any](ctx context.Context, c *Client, action string, parameters url.Values) (Reply, error) {
	var reply Reply
	parameters.Set("Action", action)
	parameters.Set("Version", "2016-11-15")
	body := parameters.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.ec2Endpoint(), strings.NewReader(body))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	credentials, err := c.config.Credentials.Retrieve(ctx)
	if err != nil {
		return reply, plain(err)
	}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	err = v4.NewSigner().SignHTTP(ctx, credentials, request, digest, "ec2", c.config.Region, time.Now())
	if err != nil {
		return reply, err
	}
	response, err := c.config.HTTPClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	return reply, plain(xml.NewDecoder(response.Body).Decode(&reply))
}

func (c *Client) ec2Endpoint() string {
	if c.config.BaseEndpoint != nil {
		return aws.ToString(c.config.BaseEndpoint)
	}
	return "https://ec2." + c.config.Region + ".amazonaws.com/"
}

func inVPC(id string) url.Values {
	return url.Values{"Filter.1.Name": {"vpc-id"}, "Filter.1.Value.1": {id}}
}

// Interface is a network interface.
type Interface struct {
	ID          string `xml:"networkInterfaceId"`
	Type        string `xml:"interfaceType"`
	Description string `xml:"description"`
	Instance    string `xml:"attachment>instanceId"`
}

// Interfaces returns the network interfaces in a VPC. It is not cached, since a deletion rests on it.
func (v *View) Interfaces(ctx context.Context, vpc string) ([]Interface, error) {
	found, err := callEC2[struct {
		XMLName xml.Name    `xml:"DescribeNetworkInterfacesResponse"`
		Items   []Interface `xml:"networkInterfaceSet>item"`
	}](v.reading(ctx), v.Client, "DescribeNetworkInterfaces", inVPC(vpc))
	return found.Items, err
}

// SecurityGroup is a security group.
type SecurityGroup struct {
	ID   string `xml:"groupId"`
	Name string `xml:"groupName"`
}

// SecurityGroups returns the security groups of a VPC. It is not cached.
func (v *View) SecurityGroups(ctx context.Context, vpc string) ([]SecurityGroup, error) {
	found, err := callEC2[struct {
		Items []SecurityGroup `xml:"securityGroupInfo>item"`
	}](v.reading(ctx), v.Client, "DescribeSecurityGroups", inVPC(vpc))
	return found.Items, err
}

// DeleteSecurityGroup deletes a security group that nothing uses.
func (v *View) DeleteSecurityGroup(ctx context.Context, id string) error {
	ctx = cloud.WithMethod(v.Context(ctx), http.MethodDelete)
	_, err := callEC2[struct{}](ctx, v.Client, "DeleteSecurityGroup", url.Values{"GroupId": {id}})
	return cloud.IgnoreNotFound(err)
}

// Usage counts the VPCs and the Elastic IPs in the region. It is not cached.
func (v *View) Usage(ctx context.Context) (vpcs, addresses int, _ error) {
	type listing struct {
		VPCs      []struct{} `xml:"vpcSet>item"`
		Addresses []struct{} `xml:"addressesSet>item"`
	}
	first, err := callEC2[listing](v.reading(ctx), v.Client, "DescribeVpcs", url.Values{})
	if err != nil {
		return 0, 0, err
	}
	second, err := callEC2[listing](v.reading(ctx), v.Client, "DescribeAddresses", url.Values{})
	return len(first.VPCs), len(second.Addresses), err
}
