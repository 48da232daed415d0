// Package doctor checks, before anything is billed, that the clouds and the hub can give what some manifests ask for.
// It only reads. Where a controller has a rule for the same question, it calls that rule.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	ibmaccess "github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	rosaaccess "github.com/slipway-fleet/slipway/internal/providers/rosa/access"
)

const (
	// objectTimeout bounds all checks of one object.
	objectTimeout = 90 * time.Second
	parallelism   = 8
)

// Result is the outcome of a check.
type Result string

// The results.
const (
	Passed Result = "Passed"
	// Warning is for a check that could not be made, and for a problem that is likely and not certain.
	Warning Result = "Warning"
	// Failed is for a problem that is certain.
	Failed Result = "Failed"
)

// Check is one check of one object. Unless it has passed, its message says what to do.
type Check struct {
	Object  string `json:"object"`
	Name    string `json:"name"`
	Result  Result `json:"result"`
	Message string `json:"message"`
}

// Options say what to check, and through what.
type Options struct {
	// Files are all objects of the user's files. They take precedence over those on the hub.
	Files []*unstructured.Unstructured
	// Selects says which of them are checked.
	Selects func(*unstructured.Unstructured) bool
	// Hub is nil if there is none, or if it is stopped.
	Hub client.Reader
	// ManagementVersion is the Kubernetes version of the hub, if that is a management cluster. Its manager's own
	// credentials cannot be seen from here, so Cloud must have none.
	ManagementVersion string
	Cloud             rosaaccess.Environment
	// Simulated is true for the embedded hub of a simulation.
	Simulated bool
	// SecretsMayFollow makes missing credentials a warning.
	SecretsMayFollow bool
}

// Run makes all checks. They are in the order of the files.
func Run(ctx context.Context, options Options) []Check {
	objects := newObjects(options.Files, options.Hub)
	shared := checker{
		Options: options,
		objects: objects,
		redHat:  &rosaaccess.Credentials{Environment: options.Cloud, Hub: objects, Live: objects},
		ibm:     &ibmaccess.APIKeys{Environment: options.Cloud.Environment, Hub: objects, Live: objects},
	}

	results := make([][]Check, len(options.Files))
	var running errgroup.Group
	running.SetLimit(parallelism)
	for i, file := range options.Files {
		if !options.Selects(file) {
			continue
		}
		running.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, objectTimeout)
			defer cancel()
			c := shared
			c.subject = file.GetKind() + " " + strings.TrimPrefix(client.ObjectKeyFromObject(file).String(), "/")
			c.checkObject(ctx, objects.typed[i])
			results[i] = c.checks
			return nil
		})
	}
	_ = running.Wait()
	return slices.Concat(results...)
}

// checker makes the checks of one object.
type checker struct {
	Options
	objects *objects
	redHat  *rosaaccess.Credentials
	ibm     *ibmaccess.APIKeys

	subject string
	checks  []Check
}

func (c *checker) checkObject(ctx context.Context, object client.Object) {
	switch typed := object.(type) {
	case *rosav1.ROSAControlPlane:
		c.checkManagementCluster(oldestForClusterAPI)
		c.checkROSA(ctx, typed)
	case *infrav1.ROSARoleConfig:
		c.checkRoleConfig(ctx, typed)
	case *infrav1.ROSAOCMRoleConfig:
		c.checkOCMRoleConfig(ctx, typed)
	case *infrav1.ROSANetwork:
		c.checkNetwork(ctx, typed)
	case *hostedv1.HostedCluster:
		c.checkManagementCluster(oldestForHostedClusters)
		c.checkHostedCluster(ctx, typed)
	case *hostedv1.NodePool:
		c.checkNodePool(ctx, typed)
	case *powervsv1.IBMPowerVSCluster:
		c.checkManagementCluster(oldestForClusterAPI)
		c.checkPowerVSCluster(ctx, typed)
	case *powervsv1.IBMPowerVSMachineTemplate:
		c.checkMachine(ctx, typed, typed.Spec.Template.Spec)
	case *powervsv1.IBMPowerVSMachine:
		c.checkMachine(ctx, typed, typed.Spec)
	}
}

// warningError is a finding that is not certain.
type warningError struct{ message string }

func (e *warningError) Error() string { return e.message }

func warningf(format string, args ...any) error { return &warningError{fmt.Sprintf(format, args...)} }

func failuref(format string, args ...any) error { return lifecycle.Stalled("Check", format, args...) }

// notChecked is for the failure of a request that only a check makes. It proves nothing about a create.
func notChecked(err error) error { return warningf("not checked: %v", err) }

// check runs a check, which returns what it has found to be right, and reports whether that has passed.
func (c *checker) check(name string, run func() (string, error)) bool {
	message, err := run()
	result := Passed
	if err != nil {
		result, message = c.judge(err)
	}
	c.checks = append(c.checks, Check{Object: c.subject, Name: name, Result: result, Message: message})
	return result == Passed
}

// judge takes for certain what would stall a controller: a refusal by the service, or by one of Slipway's rules.
func (c *checker) judge(err error) (Result, string) {
	outcome, _ := lifecycle.OutcomeOf(err)
	failure := cloud.FailureOf(err)
	switch {
	case errors.As(err, new(*warningError)):
		return Warning, err.Error()
	case outcome.Reason == cloud.ReasonNoCredentials && c.ManagementVersion != "":
		return Warning, "not checked: " + err.Error() + " (the manager's own credentials cannot be seen from here)"
	case outcome.Reason == cloud.ReasonNoCredentials && c.SecretsMayFollow:
		return Warning, "not checked: " + err.Error()
	case lifecycle.IsStalled(err):
		return Failed, err.Error()
	case failure.Status == http.StatusUnauthorized:
		return Failed, err.Error() + "; replace them with current ones"
	case failure.Status == http.StatusForbidden:
		return Failed, err.Error() + "; give these credentials the permissions that the reference lists"
	}
	return Warning, "not checked: " + err.Error()
}
