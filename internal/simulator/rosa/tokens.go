package rosa

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

const accessTokenLife = 15 * time.Minute

type claims struct {
	jwt.RegisteredClaims
	Type         string `json:"typ"`
	Organization string `json:"org_id"`
}

// credential returns the offline token or the service account's client id in a token request.
func credential(r *http.Request) string {
	client, _, _ := r.BasicAuth()
	return cmp.Or(r.PostFormValue("refresh_token"), client, r.PostFormValue("client_id"))
}

// serveToken issues an access token for any credential that is well formed.
func (s *Service) serveToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	from := s.callerOf(credential(r))
	s.mu.Lock()
	rejected := s.behavior(from.Organization).RejectCredentials
	s.mu.Unlock()

	token, err := s.newAccessToken(from)
	if !isWellFormedGrant(r) || rejected || err != nil {
		w.WriteHeader(http.StatusUnauthorized)
		_ = json.NewEncoder(w).Encode(map[string]string{
			"error":             "unauthorized_client",
			"error_description": "Invalid client or Invalid client credentials",
		})
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"access_token": token, "token_type": "Bearer"})
}

func isWellFormedGrant(r *http.Request) bool {
	switch r.PostFormValue("grant_type") {
	case "client_credentials":
		_, secret, _ := r.BasicAuth()
		return secret != "" || r.PostFormValue("client_secret") != ""
	case "refresh_token":
		return r.PostFormValue("refresh_token") != "" && r.PostFormValue("client_id") == "cloud-services"
	}
	return false
}

func (s *Service) newAccessToken(from caller) (string, error) {
	expires := jwt.NewNumericDate(time.Now().Add(accessTokenLife))
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: from.Account, ExpiresAt: expires},
		Type:             "Bearer",
		Organization:     from.Organization,
	})
	return token.SignedString([]byte(s.state.Key))
}

// authenticate returns the account of a request's access token. A token from another issuer is accepted too, if it
// is a well-formed and unexpired bearer token.
func (s *Service) authenticate(r *http.Request) (from caller, known bool) {
	text := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	var parsed claims
	_, err := jwt.ParseWithClaims(text, &parsed, func(*jwt.Token) (any, error) { return []byte(s.state.Key), nil })
	if err == nil {
		return caller{Organization: parsed.Organization, Account: parsed.Subject}, true
	}
	return s.callerOf(text), parsed.Type == "Bearer" && parsed.Valid() == nil
}
