package chaos

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/encrypt"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

// mark is in every credential that the test hands over.
const mark = "m4rked"

// secretTexts returns the texts that betray a credential: the mark, and the starts of the keys and simulated tokens
// that Slipway gets for itself. Each is also given in base64, at any offset.
func secretTexts(more ...string) (all []string) {
	for _, secret := range append(more, mark+mark, "PRIVATE KEY", "eyJhbGciOiJIUzI1NiIsInR5cCI") {
		all = append(all, secret)
		for offset := range 3 {
			whole := secret[offset:]
			all = append(all, base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])))
		}
	}
	return append(all, mark)
}

// watched is a user whose commands must print none of the forbidden texts.
type watched struct {
	*testenv.User
	forbidden []string
}

func (u *watched) search(t *testing.T, places map[string]string) {
	t.Helper()
	for place, text := range places {
		for _, secret := range u.forbidden {
			at := strings.Index(text, secret)
			assert.Negative(t, at, "%s: %.400s", place, text[max(0, at-200):])
		}
	}
}

func (u *watched) run(t *testing.T, status int, args ...string) string {
	t.Helper()
	result := u.Expect(status, args...)
	u.search(t, map[string]string{strings.Join(args, " "): result.Out + result.Stderr})
	return result.Out + result.Stderr
}

// allButSecrets returns every list of objects that a server has.
func allButSecrets(t *testing.T, api *testenv.API) map[string]string {
	t.Helper()
	server := discovery.NewDiscoveryClientForConfigOrDie(api.Config)
	served, err := server.ServerPreferredResources()
	require.NoError(t, err)
	lists := map[string]string{}
	for _, group := range served {
		for _, resource := range group.APIResources {
			skipped := resource.Kind == "Secret" || resource.Kind == "CustomResourceDefinition"
			if slices.Contains(resource.Verbs, "watch") && !skipped {
				path := strings.Replace("/apis/"+group.GroupVersion+"/"+resource.Name, "/apis/v1/", "/api/v1/", 1)
				list, err := server.RESTClient().Get().AbsPath(path).DoRaw(t.Context())
				require.NoError(t, err)
				lists[path] = string(list)
			}
		}
	}
	return lists
}

func logsOf(t *testing.T, u *testenv.User) map[string]string {
	t.Helper()
	logs := map[string]string{}
	require.NoError(t, filepath.WalkDir(u.Home, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".log" {
			var content []byte
			content, err = os.ReadFile(path)
			logs[path] = string(content)
		}
		return err
	}))
	require.NotEmpty(t, logs)
	return logs
}

// markedFiles has a cluster of each kind, and an add-on from a private source that is given a secret.
func markedFiles(t *testing.T, source string) string {
	t.Helper()
	var all string
	for name, documents := range map[string]int{"rosa.yaml": 3, "hosted-powervs.yaml": 5, "powervs.yaml": 7} {
		content, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", name))
		require.NoError(t, err)
		text := strings.Join(strings.SplitAfter(string(content), "---\n")[:documents], "")
		if name == "powervs.yaml" {
			text = strings.NewReplacer(
				"ame: power}", "ame: plain}",
				"ame: power\n", "ame: plain\n",
				"final_message: up", "password: replace-me",
			).Replace(text)
		}
		all += strings.ReplaceAll(text, "replace-me", mark+mark+"-key")
	}
	return all + strings.ReplaceAll(`
{apiVersion: v1, kind: Secret, metadata: {name: rosa-creds-secret},
  stringData: {ocmClientID: shop, ocmClientSecret: @-client}}
---
{apiVersion: v1, kind: Secret, metadata: {name: source}, stringData: {token: @-source}}
---
{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {token: @-value}}
`, "@", mark+mark) + fmt.Sprintf(`---
{apiVersion: fleetconfig.open-cluster-management.io/v1alpha1, kind: FleetConfig, metadata: {name: fleet}, spec: {
  addOns: [{name: app, manifests: %q, secretRef: {name: source},
      variables: [{name: TOKEN, valueFrom: {secretKeyRef: {name: values, key: token}}}]},
    {name: router, manifests: %q}],
  spokes: [{name: shop, clusterRef: {name: shop}, addOns: [{name: app, installNamespace: app}]},
    {name: power, clusterRef: {name: power}, addOns: [{name: router, installNamespace: ingress}]}]}}`,
		source+"/good", filepath.Join(testenv.Root(), "examples", "addons", "router.yaml"))
}

func TestCredentialsShowNowhereButInSecrets(t *testing.T) {
	inOneShard(t)
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := r.Header.Get("Authorization")
		switch {
		case given != "Bearer "+mark+mark+"-source":
			http.Error(w, "refused: "+given, http.StatusUnauthorized)
		case r.URL.Path == "/good":
			fmt.Fprint(w, `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: "{{TOKEN}}"}}`)
		default:
			fmt.Fprint(w, `{apiVersion: v1, kind: Service, metadata: {name: web},
  spec: {sessionAffinity: "{{TOKEN}}", ports: [{port: 80}]}}`)
		}
	}))
	defer source.Close()
	u, files := &watched{testenv.NewUser(t), secretTexts()}, markedFiles(t, source.URL)
	u.Env = append(u.Env, "EXP_ROSA=true")
	edited := func(old, replacement string) string {
		return u.Write("edited.yaml", strings.ReplaceAll(files, old, replacement))
	}
	file := u.Write("all.yaml", files)

	u.run(t, 2, "validate", "-f", edited("stringData: {token: "+mark, "data: {token: "+mark))
	u.run(t, 2, "validate", "-f", edited("stringData: {token: "+mark, "stringData: {token: ["+mark))
	u.run(t, 0, "up", "--simulate", "-f", file)
	delivered := u.Connect("shop").Field(t, "Secret app/login", "data", "token")
	require.Equal(t, base64.StdEncoding.EncodeToString([]byte(mark+mark+"-value")), delivered)
	hub := u.Connect()
	var secrets corev1.SecretList
	require.NoError(t, hub.List(t.Context(), &secrets))
	admin := slices.IndexFunc(secrets.Items, func(secret corev1.Secret) bool {
		return secret.Name == "shop-admin-password"
	})
	require.NotEqual(t, -1, admin)
	u.forbidden = secretTexts(string(secrets.Items[admin].Data["value"]))

	u.run(t, 1, "diff", "-f", edited(mark+"-", mark+"-new-"))
	u.run(t, 1, "diff", "-o", "json", "-f", edited(mark+"-value", mark+"-new"))
	mistakes := map[string][2]string{
		"sessionAffinity": {"/good", "/rejected"},
		"401":             {"-source}", "-expired}"},
	}
	for cause, wrong := range mistakes {
		broken := u.Write("broken.yaml", strings.NewReplacer(wrong[0], wrong[1], "/good", "/good?again").Replace(files))
		require.Contains(t, u.run(t, 1, "up", "--timeout=1m", "-f", broken), cause)
		u.run(t, 1, "status", "-o", "yaml")
		u.search(t, allButSecrets(t, hub))
	}
	u.run(t, 0, "up", "-f", edited(mark+"-key", mark+"-rotated"))
	u.search(t, allButSecrets(t, hub))
	u.search(t, allButSecrets(t, u.Connect("power")))
	u.run(t, 0, "sim", "inventory")
	u.search(t, logsOf(t, u.User))
	u.run(t, 0, "delete", "--yes", "-f", file)
	u.run(t, 0, "sim", "calls")
	u.search(t, allButSecrets(t, hub))
	u.search(t, logsOf(t, u.User))
}

func TestAnImportShowsNeitherTheUsersCredentialsNorItsOwn(t *testing.T) {
	inOneShard(t)
	cluster, u := testenv.SharedCluster(t, "spokes"), &watched{testenv.NewUser(t), secretTexts()}
	refused, err := clientcmd.Load(cluster.Kubeconfig(t))
	require.NoError(t, err)
	for name := range refused.AuthInfos {
		refused.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: mark + mark}
	}
	content, err := clientcmd.Write(*refused)
	require.NoError(t, err)
	u.run(t, 1, "import", "prod", "--from-kubeconfig", u.Write("refused", string(content)))
	damaged := strings.Replace(string(content), "token: ", "client-key-data: -", 1)
	u.run(t, 2, "import", "prod", "--from-kubeconfig", u.Write("damaged", damaged))
	imported := u.run(t, 0, "import", "prod", "--from-kubeconfig", u.Write("accepted", string(cluster.Kubeconfig(t))))

	hub, own := u.Connect(), u.Connect("prod").Config.BearerToken
	require.NotEmpty(t, own)
	u.forbidden = secretTexts(own)
	u.search(t, map[string]string{"import": imported})
	u.run(t, 0, "up", "-f", u.Write("fleet.yaml", `
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  spokes: [{name: prod, clusterRef: {name: prod}}]
`))
	u.run(t, 0, "status", "-o", "yaml")
	u.search(t, allButSecrets(t, hub))
	u.search(t, allButSecrets(t, cluster.API))
	u.search(t, logsOf(t, u.User))
	u.run(t, 0, "down", "--yes")
}

func TestGitLoginsAgeKeysAndReceiversShowNowhereButInSecrets(t *testing.T) {
	inOneShard(t)
	key := encrypt.NewKey(t)
	u := &watched{testenv.NewUser(t), secretTexts(key.String(), "AGE-SECRET-KEY")}
	u.Env = append(u.Env, "SOPS_AGE_KEY="+key.String())
	slack := testenv.NewReceiver(t)
	slack.URL += "/services/" + mark + mark
	slack.Status.Store(http.StatusForbidden)
	repository := gitserver.New(t)
	repository.Password = mark + mark + "-git"
	sshURL, sshLogin := repository.ServeSSH()

	secretWith := func(field, value string) string {
		return key.File("s.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: login}, "+
			field+": {password: "+mark+mark+value+"}}", encrypt.OnlyData)
	}
	valuesWith := func(field string) string { return key.File("v.yaml", field+": "+mark+mark+"-values") }
	repository.Commit(
		"hub/secrets.yaml", key.File("s.yaml",
			slack.Secret("default", "slack")+gitserver.Secret("default", "ssh", sshLogin), encrypt.OnlyData),
		"hub/fleet.yaml", fmt.Sprintf(`{apiVersion: fleetconfig.open-cluster-management.io/v1alpha1, kind: FleetConfig,
  metadata: {name: fleet}, spec: {notifications: [{type: Slack, secretRef: {name: slack}}],
  spokes: [{name: prod, clusterRef: {name: prod}}], addOns: [
    {name: local, manifests: ../local, clusterSelector: {}, installNamespace: local},
    {name: remote, git: {url: %q, path: local}, secretRef: {name: ssh}, decryption: {secretRef: {name: keys}},
      clusterSelector: {}, installNamespace: remote},
    {name: chart, helm: {chart: ../chart, valuesFiles: [../values.yaml]}, clusterSelector: {}}]}}`, sshURL),
		"local/kustomization.yaml", "resources: [login.yaml]",
		"local/login.yaml", secretWith("stringData", "-first"),
		"chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/templates/all.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: chart},
  stringData: {password: "{{ .Values.password }}"}}
---
{apiVersion: v1, kind: Service, metadata: {name: web},
  spec: {sessionAffinity: "{{ .Values.affinity | default "None" }}", ports: [{port: 80}]}}`,
		"values.yaml", valuesWith("password"),
	)
	syncWith := func(login map[string][]byte) string {
		return u.Write("sync.yaml", gitserver.Secret("default", "git", login)+
			gitserver.Secret("default", "keys", map[string][]byte{"a.agekey": []byte(key.String())})+fmt.Sprintf(`---
{apiVersion: slipway.dev/v1alpha1, kind: GitSync, metadata: {name: sync},
  spec: {url: %q, path: hub, secretRef: {name: git}, decryption: {secretRef: {name: keys}}}}`, repository.URL))
	}
	file := syncWith(repository.Login())
	u.run(t, 0, "up", "--simulate", "-f", file)
	hub := u.Connect()
	prod := u.Connect("prod")
	for _, namespace := range []string{"local", "remote"} {
		delivered := prod.Field(t, "Secret "+namespace+"/login", "data", "password")
		require.Equal(t, base64.StdEncoding.EncodeToString([]byte(mark+mark+"-first")), delivered)
	}

	folder := filepath.Join(repository.Dir, "hub")
	repository.Write("local/login.yaml", secretWith("stringData", "-second"))
	u.run(t, 1, "diff", "-f", folder, "--git-sync", "sync")
	u.run(t, 1, "diff", "-f", folder, "--git-sync", "sync", "-o", "json")
	u.run(t, 0, "template", "-f", folder, "--add-on", "local")
	u.run(t, 0, "template", "-f", folder, "--add-on", "chart")
	u.run(t, 0, "template", "-f", folder, "--add-on", "chart", "--values")

	for cause, change := range map[string][]string{
		"base64":          {"local/login.yaml", secretWith("data", "-not-base64!")},
		"sessionAffinity": {"values.yaml", valuesWith("affinity")},
	} {
		repository.Commit(change...)
		require.Contains(t, u.run(t, 1, "up", "--timeout=1m", "-f", file), cause)
		u.search(t, allButSecrets(t, hub))
		repository.Git("revert", "--no-edit", "HEAD")
	}
	u.run(t, 0, "up", "-f", file)
	u.run(t, 0, "rollback", "chart", "--to=2", "--dry-run")
	require.Contains(t, u.run(t, 0, "history", "chart"), "sessionAffinity")

	expired := repository.Login()
	expired["password"] = []byte(mark + mark + "-expired")
	status := u.run(t, 1, "up", "-f", syncWith(expired))
	require.Contains(t, status, "401")
	require.Contains(t, status, "notifications to Slack slack fail: the receiver answered 403")
	u.run(t, 1, "status", "-o", "yaml")
	u.search(t, allButSecrets(t, hub))
	u.search(t, allButSecrets(t, prod))
	u.search(t, logsOf(t, u.User))

	slack.Status.Store(0)
	hub.Edit(t, "Secret default/slack", `{"stringData":{"note":"a change ends the back-off"}}`)
	slack.Await(t, "sessionAffinity")
	u.search(t, map[string]string{"messages": slack.Messages()})
}
