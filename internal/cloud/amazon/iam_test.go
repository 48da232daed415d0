package amazon_test

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	simulated "github.com/slipway-fleet/slipway/internal/simulator/amazon"
)

var caller = arn.ARN{Partition: "aws", Service: "iam", AccountID: "123456789012", Resource: "user/test"}

func startSimulator(t *testing.T) string {
	t.Helper()
	account := simulated.NewAccount(caller.AccountID)
	behavior := simulated.DefaultBehavior()
	behavior.Lag = 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		status, body := account.Serve(simulated.Request{Service: "iam", Form: r.PostForm}, behavior)
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// startMoto starts another project's simulator, which is $SLIPWAY_MOTO or else on the PATH.
func startMoto(t *testing.T) string {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("SLIPWAY_MOTO"), "moto_server"))
	if err != nil && os.Getenv("SLIPWAY_MOTO") == "" {
		t.Skip("this needs moto_server, which `make test` installs")
	}
	require.NoError(t, err)
	server := exec.CommandContext(t.Context(), program, "--host=127.0.0.1", "--port=0")
	server.Env = []string{"MOTO_IAM_LOAD_MANAGED_POLICIES=true"}
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	var seen string
	for lines := bufio.NewScanner(log); !address.MatchString(seen); seen += lines.Text() + "\n" {
		require.True(t, lines.Scan(), seen)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return address.FindString(seen)
}

// The client and the simulator could share a wrong belief about IAM. So moto has to answer in the same way.
func TestIAM(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{"simulator": startSimulator, "moto": startMoto} {
		t.Run(name, func(t *testing.T) {
			client := amazon.NewClient(aws.Config{
				Region:       "us-east-1",
				BaseEndpoint: new(start(t)),
				Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
			}, caller)
			view := func() *amazon.View { return client.View(cloud.Fresh) }
			testRoles(t, view)
			testProviders(t, view)
		})
	}
}

func testRoles(t *testing.T, view func() *amazon.View) {
	t.Helper()
	ctx := t.Context()
	read := func() *amazon.Role {
		found, err := view().Role(ctx, "app")
		require.NoError(t, err)
		return found
	}
	require.Nil(t, read())

	const trust = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole",` +
		`"Principal":{"AWS":"arn:aws:iam::710019948333:role/a+b"}}]}`
	tags := map[string]string{"slipway_hub_id": "hub", "team": "a b"}
	policy := amazon.Policy{Name: "own", Path: "/rosa/", Tags: tags,
		Document: `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"iam:GetRole","Resource":"*"}]}`}
	policyARN := view().PolicyARN(policy)
	const managed = "arn:aws:iam::aws:policy/service-role/ROSAInstallerPolicy"
	role := amazon.Role{Name: "app", Path: "/rosa/", Trust: trust, Tags: tags}
	require.NoError(t, view().CreatePolicy(ctx, policy))
	require.NoError(t, view().CreateRole(ctx, role))
	require.True(t, cloud.FailureOf(view().CreateRole(ctx, role)).Busy, "a taken name may be our own")
	require.JSONEq(t, trust, read().Trust)

	changed := strings.Replace(trust, "a+b", "c", 1)
	require.NoError(t, view().SetTrust(ctx, "app", changed))
	require.NoError(t, view().SetBoundary(ctx, "app", managed))
	require.NoError(t, view().AttachPolicy(ctx, "app", managed))
	require.NoError(t, view().AttachPolicy(ctx, "app", policyARN))
	live := read()
	require.JSONEq(t, changed, live.Trust)
	require.Equal(t, "arn:aws:iam::123456789012:role/rosa/app", live.ARN)
	require.Equal(t, managed, live.Boundary)
	require.Equal(t, tags, live.Tags)
	require.ElementsMatch(t, []string{managed, policyARN}, live.Policies)
	policyTags, err := view().PolicyTags(ctx, policyARN)
	require.NoError(t, err)
	require.Equal(t, tags, policyTags)

	stale := &amazon.Role{Name: "app"}
	require.True(t, cloud.FailureOf(view().DeleteRole(ctx, stale)).Busy, "it still has policies")
	for range 2 {
		require.NoError(t, view().DeleteRole(ctx, live))
		require.NoError(t, view().DeletePolicy(ctx, policyARN))
	}
	require.Nil(t, read())
	policyTags, err = view().PolicyTags(ctx, policyARN)
	require.NoError(t, err)
	require.Nil(t, policyTags)

	for range 2 {
		require.NoError(t, view().EnsureLoadBalancingRole(ctx))
	}
}

func testProviders(t *testing.T, view func() *amazon.View) {
	t.Helper()
	ctx := t.Context()
	const issuer = "https://oidc.example.com/abc"
	provider := view().ProviderARN(issuer)
	read := func() map[string]string {
		tags, err := view().ProviderTags(ctx, provider)
		require.NoError(t, err)
		return tags
	}
	require.Nil(t, read())

	tags := map[string]string{"red-hat-managed": "true"}
	thumbprint := strings.Repeat("a", 40)
	require.NoError(t, view().CreateProvider(ctx, issuer, thumbprint, tags))
	require.True(t, cloud.FailureOf(view().CreateProvider(ctx, issuer, thumbprint, tags)).Busy)
	require.Equal(t, tags, read())

	roles, providers, err := view().Room(ctx)
	require.NoError(t, err)
	require.Equal(t, []int{999, 99}, []int{roles, providers})

	for range 2 {
		require.NoError(t, view().DeleteProvider(ctx, provider))
	}
	require.Nil(t, read())
}
