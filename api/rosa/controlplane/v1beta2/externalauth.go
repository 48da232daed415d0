package v1beta2

// ExternalAuthProvider is an OIDC provider whose tokens the cluster accepts.
//
// +kubebuilder:validation:XValidation:rule="!has(self.oidcClients) || self.oidcClients.all(client, client.clientID in self.issuer.audiences)",fieldPath=".oidcClients",message="each clientID must be among issuer.audiences"
type ExternalAuthProvider struct {
	// Name is the provider's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.]*$`
	// +required
	Name string `json:"name"`

	// Issuer identifies the issuer of the tokens.
	// +required
	Issuer TokenIssuer `json:"issuer"`

	// OIDCClients are the cluster's own components that log users in.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	// +optional
	OIDCClients []OIDCClient `json:"oidcClients,omitempty"`

	// ClaimMappings turn a token into a user.
	// +optional
	ClaimMappings ClaimMappings `json:"claimMappings,omitzero"`

	// ClaimValidationRules are rules that every token must satisfy.
	// +listType=atomic
	// +optional
	ClaimValidationRules []ClaimValidationRule `json:"claimValidationRules,omitempty"`
}

// TokenIssuer identifies the issuer whose tokens are accepted.
type TokenIssuer struct {
	// IssuerURL is the provider's address.
	// +kubebuilder:validation:Pattern=`^https://[^\s]+$`
	// +required
	IssuerURL string `json:"issuerURL"`

	// Audiences are the audiences that a token may be issued for.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	// +required
	Audiences []string `json:"audiences"`

	// IssuerCertificateAuthority names a ConfigMap whose key `ca-bundle.crt` holds the provider's CA certificates.
	// +optional
	IssuerCertificateAuthority *Reference `json:"issuerCertificateAuthority,omitempty"`
}

// OIDCClient is a component that logs users in.
type OIDCClient struct {
	// ComponentName is the component's name, such as console.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	// +required
	ComponentName string `json:"componentName"`

	// ComponentNamespace is the component's namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +required
	ComponentNamespace string `json:"componentNamespace"`

	// ClientID is the component's client ID at the provider.
	// +kubebuilder:validation:MinLength=1
	// +required
	ClientID string `json:"clientID"`

	// ClientSecret names a Secret with the key `clientSecret`.
	// +required
	ClientSecret Reference `json:"clientSecret"`

	// ExtraScopes are additional scopes to request.
	// +listType=set
	// +optional
	ExtraScopes []string `json:"extraScopes,omitempty"`
}

// ClaimMappings turn a token into a user.
type ClaimMappings struct {
	// Username gives the user's name.
	// +optional
	Username *UsernameMapping `json:"username,omitempty"`

	// Groups gives the user's groups.
	// +optional
	Groups *GroupsMapping `json:"groups,omitempty"`
}

// UsernameMapping gives a user's name.
//
// +kubebuilder:validation:XValidation:rule="has(self.prefix) == (has(self.prefixPolicy) && self.prefixPolicy == 'Prefix')",message="prefix goes with prefixPolicy: Prefix, and only with that"
type UsernameMapping struct {
	// Claim names the claim that holds the user's name.
	// +required
	Claim string `json:"claim"`

	// PrefixPolicy is empty, NoPrefix or Prefix.
	// +kubebuilder:validation:Enum="";NoPrefix;Prefix
	// +optional
	PrefixPolicy string `json:"prefixPolicy,omitempty"`

	// Prefix is put before the name.
	// +kubebuilder:validation:MinLength=1
	// +optional
	Prefix string `json:"prefix,omitempty"`
}

// GroupsMapping gives a user's groups.
type GroupsMapping struct {
	// Claim names the claim that holds the user's groups.
	// +required
	Claim string `json:"claim"`

	// Prefix is put before each group's name.
	// +optional
	Prefix string `json:"prefix,omitempty"`
}

// ClaimValidationRule is a rule that every token must satisfy.
type ClaimValidationRule struct {
	// Type is RequiredClaim.
	// +kubebuilder:default=RequiredClaim
	// +kubebuilder:validation:Enum=RequiredClaim
	// +optional
	Type string `json:"type,omitempty"`

	// RequiredClaim is the claim that a token must have.
	// +required
	RequiredClaim RequiredClaim `json:"requiredClaim"`
}

// RequiredClaim is a claim with the value that it must have.
type RequiredClaim struct {
	// Claim is the claim's name.
	// +kubebuilder:validation:MinLength=1
	// +required
	Claim string `json:"claim"`

	// RequiredValue is the value that the claim must have.
	// +kubebuilder:validation:MinLength=1
	// +required
	RequiredValue string `json:"requiredValue"`
}
