// Package amazon simulates one AWS account: IAM, CloudFormation, and what of EC2 a network needs.
// It is written from their documented behaviour, and shares no code with the client that it checks.
package amazon

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// Account is the state of an account. Its methods are not safe for concurrent use.
type Account struct {
	ID     string   `json:"id"`
	IAM    iamState `json:"iam"`
	Stacks []*stack `json:"stacks,omitempty"`
	// Groups and Interfaces are in the VPCs of stacks, and belong to no stack.
	Groups     []securityGroup    `json:"groups,omitempty"`
	Interfaces []networkInterface `json:"interfaces,omitempty"`

	// past holds what IAM had before each of its recent changes, the oldest first.
	past []snapshot
	// calls limits the requests to IAM.
	calls *rate.Limiter
}

type snapshot struct {
	changedAt time.Time
	before    iamState
}

// Behavior is how an account is treated.
type Behavior struct {
	// Lag is how long a change takes to show in IAM, and how long an operation on a stack takes.
	Lag time.Duration
	// AssumeLag is how much longer a change of a role takes to reach those who assume it.
	AssumeLag time.Duration
	// Frozen pauses the operations on stacks.
	Frozen bool
	// IAMRate is how many requests IAM takes in a second. It takes five times as many at once.
	IAMRate int
	// Denied are actions that the caller's policies forbid, such as iam:CreateRole.
	Denied []string
	// The quotas. Those of VPCs and Elastic IPs are for each region.
	Roles, Providers, VPCs, ElasticIPs int
}

// DefaultBehavior has the quotas of a new account.
func DefaultBehavior() Behavior {
	return Behavior{Lag: 300 * time.Millisecond, IAMRate: 20, Roles: 1000, Providers: 100, VPCs: 5, ElasticIPs: 5}
}

// NewAccount returns an empty account.
func NewAccount(id string) *Account {
	return &Account{ID: id, IAM: iamState{
		Roles:     map[string]*Role{},
		Policies:  map[string]*policy{},
		Providers: map[string]*provider{},
	}}
}

// Request is a request in AWS's query protocol.
type Request struct {
	// Service and Region are those of its signature.
	Service, Region string
	Caller          string
	Form            url.Values
}

// call is a request while it is served.
type call struct {
	*Account
	Request
	behavior Behavior
}

func (c *call) get(name string) string { return c.Form.Get(name) }

// members returns a list among the parameters. field is empty, or as in ".Key".
func (c *call) members(name, field string) []string {
	var values []string
	for i := 1; c.Form.Has(fmt.Sprint(name, ".member.", i, field)); i++ {
		values = append(values, c.get(fmt.Sprint(name, ".member.", i, field)))
	}
	return values
}

func (c *call) tags() (map[string]string, *failure) {
	const maxTags = 50
	tags := map[string]string{}
	for i, key := range c.members("Tags", ".Key") {
		tags[key] = c.get(fmt.Sprint("Tags.member.", i+1, ".Value"))
		if !tagKey.MatchString(key) || !tagValue.MatchString(tags[key]) {
			return nil, invalid("The tag '%s' has a character or a length that is not allowed", key)
		}
	}
	if len(tags) > maxTags {
		return nil, invalid("A resource can have at most %d tags", maxTags)
	}
	return tags, nil
}

type action func(*call) (node, *failure)

var services = map[string]map[string]action{"iam": iamActions, "cloudformation": stackActions, "ec2": ec2Actions}

// Serves reports whether a service is one of an account's.
func Serves(service string) bool { return services[service] != nil }

var reading = regexp.MustCompile(`^(Get|List|Describe|Simulate)`)

// Changes reports whether an action is a write.
func Changes(action string) bool { return !reading.MatchString(action) }

// Serve returns the HTTP status and the XML of the reply to a request.
func (a *Account) Serve(request Request, behavior Behavior) (int, []byte) {
	c := &call{Account: a, Request: request, behavior: behavior}
	name := c.get("Action")
	result, failed := c.serve(name)
	if failed != nil {
		return failed.status, Failure(request.Service, failed.code, failed.message)
	}
	if request.Service != "ec2" {
		result = element(name+"Result", result)
	}
	return http.StatusOK, []byte(element(name+"Response", result))
}

func (c *call) serve(name string) (node, *failure) {
	serve := services[c.Service][name]
	switch {
	case serve == nil:
		return "", refuse(http.StatusBadRequest, "InvalidAction", "%s is not simulated", name)
	case c.Service == "iam" && c.throttles():
		return "", refuse(http.StatusBadRequest, "Throttling", "Rate exceeded")
	case slices.Contains(c.behavior.Denied, c.Service+":"+name):
		return "", c.denied(c.Service + ":" + name)
	}
	c.advanceStacks()
	return serve(c)
}

func (c *call) denied(action string) *failure {
	code := "AccessDenied"
	if c.Service == "ec2" {
		code = "UnauthorizedOperation"
	}
	return refuse(http.StatusForbidden, code, "User: %s is not authorized to perform: %s", c.Caller, action)
}

func (c *call) throttles() bool {
	const burstSeconds = 5
	limit := rate.Limit(c.behavior.IAMRate)
	if c.calls == nil || c.calls.Limit() != limit {
		c.calls = rate.NewLimiter(limit, burstSeconds*c.behavior.IAMRate)
	}
	return !c.calls.Allow()
}

// changeIAM comes before each change, which readers then do not see for a while.
func (a *Account) changeIAM() {
	const longestLag = 5 * time.Minute
	a.past = slices.DeleteFunc(a.past, func(s snapshot) bool { return time.Since(s.changedAt) > longestLag })
	before := NewAccount(a.ID).IAM
	content, _ := json.Marshal(a.IAM)
	_ = json.Unmarshal(content, &before)
	a.past = append(a.past, snapshot{time.Now(), before})
}

// iamAsOf returns what IAM held some time ago.
func (a *Account) iamAsOf(ago time.Duration) iamState {
	for _, each := range a.past {
		if time.Since(each.changedAt) < ago {
			return each.before
		}
	}
	return a.IAM
}

func newID(prefix string) string {
	random := make([]byte, 9)
	_, _ = rand.Read(random)
	return fmt.Sprintf("%s-%x", prefix, random)[:len(prefix)+18]
}
