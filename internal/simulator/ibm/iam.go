package ibm

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

const (
	tokenLifetime = time.Hour
	apiKeyGrant   = "urn:ibm:params:oauth:grant-type:apikey"
)

// claims are those of a token. The subject is the Fingerprint of the API key.
type claims struct {
	jwt.RegisteredClaims
	// IAMID is set only for a service ID.
	IAMID   string `json:"iam_id,omitempty"`
	Account struct {
		BSS string `json:"bss"`
	} `json:"account"`
}

type tokenDocument struct {
	Token      string `json:"access_token"`
	Type       string `json:"token_type"`
	ExpiresIn  int64  `json:"expires_in"`
	Expiration int64  `json:"expiration"`
}

// Fingerprint tells API keys apart in the log of calls, without giving them away.
func Fingerprint(key string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(key))) }

// forbids reports whether the account's Behavior denies a service to the API key with a fingerprint.
func (a *account) forbids(fingerprint, service string) bool {
	for key, services := range a.behavior.Permissions {
		if Fingerprint(key) == fingerprint {
			return len(services) == 0 || service != serviceIAM && !slices.Contains(services, service)
		}
	}
	return false
}

func (s *Service) serveToken(w http.ResponseWriter, request *http.Request) {
	s.issueToken(&call{Request: request, service: serviceIAM}).send(w)
}

func (s *Service) issueToken(c *call) reply {
	key := c.PostFormValue("apikey")
	var caller claims
	caller.Subject = Fingerprint(key)
	caller.Account.BSS = s.AccountOf(key)
	caller.IssuedAt = jwt.NewNumericDate(time.Now())
	caller.ExpiresAt = jwt.NewNumericDate(time.Now().Add(tokenLifetime))

	var forbidden bool
	storeErr := s.withAccount(caller.Account.BSS, func(a *account) {
		forbidden = a.forbids(caller.Subject, serviceIAM)
		if !strings.Contains(key, serviceKeyMark) {
			return
		}
		issued := a.first(func(r *resource) bool { return r.Kind == kindAPIKey && r.Address == caller.Subject })
		if issued == nil || issued.isPending() {
			forbidden = true
			return
		}
		caller.IAMID = iamIDPrefix + issued.Parent
	})
	token, signErr := jwt.NewWithClaims(jwt.SigningMethodHS256, caller).SignedString([]byte(s.state.Key))
	switch {
	case storeErr != nil || signErr != nil:
		return c.fail(http.StatusInternalServerError, "BXNIM0001E", "no token could be made")
	case c.URL.Path != "/identity/token" || c.PostFormValue("grant_type") != apiKeyGrant:
		return c.fail(http.StatusBadRequest, "BXNIM0103E", "the grant type is not supported")
	case key == "" || strings.ContainsAny(key, " \r\n") || forbidden:
		return c.fail(http.StatusBadRequest, "BXNIM0415E", "Provided API key could not be found.")
	}

	return jsonReply(http.StatusOK, tokenDocument{
		Token:      token,
		Type:       "Bearer",
		ExpiresIn:  int64(tokenLifetime.Seconds()),
		Expiration: caller.ExpiresAt.Unix(),
	})
}

// authenticate returns the claims of a request's token. Those of an invalid token come with an error.
func (s *Service) authenticate(request *http.Request) (claims, error) {
	token := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	var caller claims
	_, err := jwt.ParseWithClaims(token, &caller, func(*jwt.Token) (any, error) { return []byte(s.state.Key), nil })
	return caller, err
}
