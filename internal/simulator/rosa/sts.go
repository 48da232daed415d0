package rosa

import (
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// DefaultAccount is the AWS account of every caller that has not assumed a role.
const DefaultAccount = "123456789012"

var signedBy = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/[0-9]{8}/([-a-z0-9]+)/([a-z0-9]+)/`)

// The XML responses of STS.
const (
	stsError = "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"

	stsCallerIdentity = "<GetCallerIdentityResponse><GetCallerIdentityResult>" +
		"<Arn>%s</Arn><Account>%s</Account>" +
		"</GetCallerIdentityResult></GetCallerIdentityResponse>"

	stsAssumedRole = "<AssumeRoleResponse><AssumeRoleResult><Credentials>" +
		"<AccessKeyId>%s</AccessKeyId><SecretAccessKey>simulated</SecretAccessKey>" +
		"<SessionToken>%s</SessionToken><Expiration>%s</Expiration>" +
		"</Credentials></AssumeRoleResult></AssumeRoleResponse>"
)

// signature is what a request is signed for.
type signature struct{ accessKey, region, service string }

func signatureOf(r *http.Request) signature {
	if parts := signedBy.FindStringSubmatch(r.Header.Get("Authorization")); parts != nil {
		return signature{parts[1], parts[2], parts[3]}
	}
	return signature{}
}

// serveSTS serves GetCallerIdentity and AssumeRole. It stores no sessions: a session's token is its ARN, in base64.
func (s *Service) serveSTS(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/xml")
	fail := func(code, message string) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, stsError, code, escape(message))
	}

	caller := callerARN(r)
	action := r.PostFormValue("Action")
	role := r.PostFormValue("RoleArn")
	s.mu.Lock()
	roleExists := slices.Contains(s.state.Prerequisites.Roles, role)
	s.mu.Unlock()

	switch {
	case signatureOf(r).service != "sts":
		fail("MissingAuthenticationToken", "Request is missing Authentication Token")
	case action == "GetCallerIdentity":
		fmt.Fprintf(w, stsCallerIdentity, escape(caller), escape(accountOf(caller)))
	case action != "AssumeRole":
		fail("InvalidAction", action+" is not simulated")
	case !roleExists:
		fail("AccessDenied",
			fmt.Sprintf("User: %s is not authorized to perform: sts:AssumeRole on resource: %s", caller, role))
	default:
		session := fmt.Sprintf("arn:aws:sts::%s:assumed-role/%s/%s",
			accountOf(role), path.Base(role), r.PostFormValue("RoleSessionName"))
		token := base64.StdEncoding.EncodeToString([]byte(session))
		expiration := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
		fmt.Fprintf(w, stsAssumedRole, escape(signatureOf(r).accessKey), token, expiration)
	}
}

// callerARN returns the assumed role in the request's session token, or else the user of its access key.
func callerARN(r *http.Request) string {
	session, _ := base64.StdEncoding.DecodeString(r.Header.Get("X-Amz-Security-Token"))
	if strings.HasPrefix(string(session), "arn:aws:sts::") {
		return string(session)
	}
	return fmt.Sprintf("arn:aws:iam::%s:user/%s", DefaultAccount, signatureOf(r).accessKey)
}

func accountOf(arn string) string { return strings.Split(arn, ":")[4] }

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}
