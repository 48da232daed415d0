package amazon

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// provider is an OIDC provider.
type provider struct {
	Issuer    string            `json:"issuer"`
	ClientIDs []string          `json:"clientIDs"`
	Tags      map[string]string `json:"tags,omitempty"`
}

var thumbprint = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)

// ProviderARN returns the ARN that the provider of an issuer has.
func (a *Account) ProviderARN(issuerURL string) string {
	return a.arn("oidc-provider/" + strings.TrimPrefix(issuerURL, "https://"))
}

// Accepts reports whether the account takes the tokens that an issuer makes for an audience.
func (a *Account) Accepts(issuerURL, audience string) bool {
	found := a.IAM.Providers[a.ProviderARN(issuerURL)]
	return found != nil && slices.Contains(found.ClientIDs, audience)
}

func getProvider(c *call) (node, *failure) {
	found := c.visible().Providers[c.get("OpenIDConnectProviderArn")]
	if found == nil {
		return "", noSuchEntity("OpenIDConnect Provider not found for arn %s", c.get("OpenIDConnectProviderArn"))
	}
	return text("Url", strings.TrimPrefix(found.Issuer, "https://")) + tagList(found.Tags), nil
}

func listProviders(c *call) (node, *failure) {
	var members []node
	for _, arn := range slices.Sorted(maps.Keys(c.visible().Providers)) {
		members = append(members, element("member", text("Arn", arn)))
	}
	return element("OpenIDConnectProviderList", members...), nil
}

func createProvider(c *call) (node, *failure) {
	issuer := c.get("Url")
	arn := c.ProviderARN(issuer)
	tags, failed := c.tags()
	isBad := func(each string) bool { return !thumbprint.MatchString(each) }
	switch {
	case failed != nil:
		return "", failed
	case !strings.HasPrefix(issuer, "https://") || slices.ContainsFunc(c.members("ThumbprintList", ""), isBad):
		return "", refuse(http.StatusBadRequest, "InvalidInput", "The URL or a thumbprint is not valid.")
	case c.IAM.Providers[arn] != nil:
		return "", exists("Provider with url %s already exists.", issuer)
	case len(c.IAM.Providers) >= c.behavior.Providers:
		return "", refuse(http.StatusConflict, "LimitExceeded",
			"Cannot exceed quota for OpenIdConnectProvidersPerAccount: %d", c.behavior.Providers)
	}
	c.changeIAM()
	c.IAM.Providers[arn] = &provider{Issuer: issuer, ClientIDs: c.members("ClientIDList", ""), Tags: tags}
	return text("OpenIDConnectProviderArn", arn), nil
}

func deleteProvider(c *call) (node, *failure) {
	arn := c.get("OpenIDConnectProviderArn")
	if c.IAM.Providers[arn] == nil {
		return "", noSuchEntity("OpenIDConnect Provider not found for arn %s", arn)
	}
	c.changeIAM()
	delete(c.IAM.Providers, arn)
	return "", nil
}
