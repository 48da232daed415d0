package source_test

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
	"github.com/slipway-fleet/slipway/internal/testenv/encrypt"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

func settingsWith(value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {value: %q}}\n", value)
}

func gitRequest(t *testing.T, url string, login map[string][]byte, ref, path string) source.Request {
	t.Helper()
	credentials, err := source.GitCredentials(login)
	require.NoError(t, err)
	wanted := source.GitPath{Wanted: true, Ref: ref, Path: path}
	return source.Request{Location: url, Credentials: credentials, Git: wanted}
}

func fetchText(t *testing.T, request source.Request) string {
	t.Helper()
	fetched, err := source.Fetch(t.Context(), request)
	require.NoError(t, err)
	text, err := fetched.Text()
	require.NoError(t, err)
	return string(text)
}

func requireGitRefusal(t *testing.T, request source.Request, says string) {
	t.Helper()
	_, err := source.Fetch(t.Context(), request)
	require.ErrorContains(t, err, says)
	require.ErrorAs(t, err, new(*source.RefusedError))
}

func TestGitRefsOverBothTransports(t *testing.T) {
	r := gitserver.New(t)
	old := r.Commit("app/settings.yaml", settingsWith("old"))
	r.Commit("app/settings.yaml", settingsWith("annotated"))
	r.Git("tag", "--annotate", "--message=Release", "v1")
	r.Commit("app/settings.yaml", settingsWith("light"))
	r.Git("tag", "v2")
	r.Git("tag", "both")
	r.Commit("app/settings.yaml", settingsWith("branch"))
	r.Git("branch", "release/1")
	r.Git("branch", "both")
	r.Commit("app/settings.yaml", settingsWith("latest"))
	sshURL, sshLogin := r.ServeSSH()

	for url, login := range map[string]map[string][]byte{r.URL: r.Login(), sshURL: sshLogin} {
		for ref, value := range map[string]string{
			"": "latest", "main": "latest", "release/1": "branch", "v1": "annotated", "v2": "light",
			"refs/tags/both": "light", old: "old", strings.ToUpper(old): "old",
		} {
			require.Contains(t, fetchText(t, gitRequest(t, url, login, ref, "/app/")), value, "%s at %s", url, ref)
		}
		for ref, says := range map[string]string{
			"both":                  "is both a branch and a tag",
			"mian":                  "has no branch or tag mian",
			old[:8]:                 "a commit needs all 40 digits",
			strings.Repeat("1", 40): "has no commit 1111",
		} {
			requireGitRefusal(t, gitRequest(t, url, login, ref, "app"), says)
		}
	}
}

func TestGitLoginsAndHostKeys(t *testing.T) {
	r := gitserver.New(t)
	requireGitRefusal(t, gitRequest(t, r.URL, r.Login(), "", ""), "has no commits")
	r.Commit("settings.yaml", settingsWith("1"))
	sshURL, sshLogin := r.ServeSSH()
	_, otherLogin := r.ServeSSH()
	with := func(login map[string][]byte, key string, value []byte) map[string][]byte {
		changed := maps.Clone(login)
		changed[key] = value
		return changed
	}
	fetchText(t, gitRequest(t, r.URL, map[string][]byte{"token": []byte(r.Password + "\n"), "ca.crt": r.CA}, "", ""))

	host, _, _ := strings.Cut(string(sshLogin["known_hosts"]), " ")
	_, otherKey, _ := strings.Cut(string(otherLogin["known_hosts"]), " ")
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html>")
	}))
	defer page.Close()
	for _, tc := range []struct {
		url   string
		login map[string][]byte
		says  string
	}{
		// The commit is in the cache by now, which must not serve another login.
		{r.URL, with(r.Login(), "password", []byte("wrong")), "401 Unauthorized"},
		{r.URL, with(r.Login(), "ca.crt", nil), "certificate"},
		{r.URL + "-typo", r.Login(), "404 Not Found"},
		{page.URL, r.Login(), "is not that of a Git server"},
		{sshURL, with(sshLogin, "known_hosts", []byte(host+" "+otherKey)), "the host key of 127.0.0.1"},
		{sshURL, with(sshLogin, "known_hosts", otherLogin["known_hosts"]), "has no key for [127.0.0.1]"},
		{sshURL, with(sshLogin, "known_hosts", nil), "the keys identity and known_hosts"},
		{sshURL, with(sshLogin, "identity", otherLogin["identity"]), "does not accept the key"},
		{sshURL, with(sshLogin, "identity", []byte("ssh-ed25519 AAAA")), "is not a private SSH key"},
		{sshURL + "'; echo 'x", sshLogin, "does not appear to be a git repository"},
		{"file://" + r.Dir, r.Login(), "must be https://"},
		{r.Dir, r.Login(), "must be https://"},
		{strings.Replace(r.URL, "//", "//git:secret@", 1), r.Login(), "holds a login"},
	} {
		requireGitRefusal(t, gitRequest(t, tc.url, tc.login, "", ""), tc.says)
	}

	for url, login := range map[string]map[string][]byte{r.URL: r.Login(), sshURL: sshLogin} {
		request := gitRequest(t, url, login, "", "")
		request.NoLoopback = true
		requireGitRefusal(t, request, "is a loopback address")
	}
}

func TestASilentGitServerIsGivenUpOn(t *testing.T) {
	_, login := gitserver.New(t).ServeSSH()
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	_, key, _ := strings.Cut(string(login["known_hosts"]), " ")
	login["known_hosts"] = fmt.Appendf(nil, "[%s %s", strings.Replace(silent.Addr().String(), ":", "]:", 1), key)

	for _, scheme := range []string{"ssh", "https"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err = source.Fetch(ctx, gitRequest(t, scheme+"://"+silent.Addr().String()+"/fleet", login, "", ""))
		cancel()
		require.ErrorContains(t, err, "has not finished its answer in time")
	}
}

func TestGitGivesTheSameBundlesAsTheDisk(t *testing.T) {
	r := gitserver.New(t)
	key := encrypt.NewKey(t)
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse}}"
	r.Write(
		"base/kustomization.yaml", "resources: [settings.yaml, login.yaml]",
		"base/settings.yaml", settingsWith("1"),
		"base/login.yaml", key.File("login.yaml", secret, encrypt.OnlyData),
		"prod/kustomization.yaml", "{resources: [../base], namePrefix: prod-, transformers: [labels.yaml]}",
		"prod/labels.yaml", `{apiVersion: builtin, kind: LabelTransformer, metadata: {name: labels},
  labels: {env: prod}, fieldSpecs: [{path: metadata/labels, create: true}]}`,
		"plain/below/a.yaml", strings.Replace(settingsWith("2"), "settings", "a", 1),
		"plain/.hidden/b.yaml", "not: [valid",
		"chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.2.3}",
		"chart/.helmignore", "notes/\n",
		"chart/notes/todo.txt", "ignored",
		"chart/templates/a.yaml", "\ufeff"+settingsWith("{{ .Values.a }}"),
		"library/Chart.yaml", "{apiVersion: v2, name: common, version: 1.0.0}",
		"chart/charts/.keep", "",
	)
	require.NoError(t, os.Symlink("../base/login.yaml", filepath.Join(r.Dir, "plain", "login.yaml")))
	require.NoError(t, os.Symlink("../../library", filepath.Join(r.Dir, "chart", "charts", "common")))
	r.Commit()

	keys := sops.KeysFromSecret("keys", map[string][]byte{"a.agekey": []byte(key.String())})
	disk := &source.Reader{Decrypter: sops.Decrypter{Keys: keys}}
	for _, path := range []string{"prod", "plain", "base/login.yaml"} {
		files, err := disk.ReadPath(filepath.Join(r.Dir, path))
		require.NoError(t, err)
		local, err := bundle.Parse(files, document.AllowUnknown)
		require.NoError(t, err)

		request := gitRequest(t, r.URL, r.Login(), "", path)
		requireGitRefusal(t, request, "there is no key for age1")
		request.Keys = keys
		fetched, err := source.Fetch(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, local.Digest, fetched.Digest, path)

		text := fetchText(t, request)
		require.Contains(t, text, "correct-horse")
		require.True(t, bundle.HasDecrypted([]byte(text)), path)
		objects, err := fetched.Objects()
		require.NoError(t, err)
		require.NotContains(t, fmt.Sprint(objects), sops.DecryptedField)
	}

	local, err := disk.ReadChart(t.Context(), filepath.Join(r.Dir, "chart"), "")
	require.NoError(t, err)
	request := gitRequest(t, r.URL, r.Login(), "", "chart")
	request.Chart = true
	fetched, err := source.Fetch(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, local.Digest, fetched.Digest)
}

func TestDecryptedTextStaysInSecretsAndEncryptedTextIsNotApplied(t *testing.T) {
	r := gitserver.New(t)
	key := encrypt.NewKey(t)
	login := key.File("login.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: login},
  stringData: {user: settings, password: correct-horse}}`, encrypt.OnlyData)
	r.Commit(
		"base/kustomization.yaml", "resources: [settings.yaml, login.yaml]",
		"base/settings.yaml", settingsWith("1"),
		"base/login.yaml", login,
		"replaced/kustomization.yaml", `{resources: [../base], replacements: [{
  source: {kind: Secret, fieldPath: stringData.password},
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.copy], options: {create: true}}]}]}`,
		"generated/kustomization.yaml", "configMapGenerator: [{name: copy, files: [login.yaml]}]",
		"generated/login.yaml", login,
		"chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}",
		"chart/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}",
		"chart/charts/db/values.yaml", key.File("values.yaml", "password: correct-horse"),
	)
	request := func(path string) source.Request {
		request := gitRequest(t, r.URL, r.Login(), "", path)
		request.Keys = sops.KeysFromSecret("keys", map[string][]byte{"a.agekey": []byte(key.String())})
		request.Chart = path == "chart"
		return request
	}

	require.Contains(t, fetchText(t, request("base")), "correct-horse", "the user's name is in the open anyway")
	// The ConfigMap's name is also an encrypted value, which no error may show.
	requireGitRefusal(t, request("replaced"), "copies an encrypted value into ConfigMap ***, where")
	requireGitRefusal(t, request("generated"), "copies an encrypted value into ConfigMap copy")
	requireGitRefusal(t, request("chart"), "app/charts/db/values.yaml is encrypted with SOPS")
}

func TestNothingLeadsOutOfARepository(t *testing.T) {
	r := gitserver.New(t)
	outside := filepath.Join(filepath.Dir(r.Dir), "outside.yaml")
	require.NoError(t, os.WriteFile(outside, []byte(settingsWith("outside")), 0o600))
	r.Write(
		"up/kustomization.yaml", "resources: [../../outside.yaml]",
		"rooted/kustomization.yaml", "resources: ["+outside+"]",
		"linked/text", "transformers: [other.yaml]",
		"linked/other.yaml", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: patch.yaml}",
		"lfs/a.yaml", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
		"huge/a.yaml", strings.Repeat("#", document.MaxBytes+1),
	)
	for link, target := range map[string]string{
		"relative/a.yaml": "../../outside.yaml", "absolute/a.yaml": outside,
		"folder/etc": "../..", "loop/a.yaml": "a.yaml", "linked/kustomization.yaml": "text",
	} {
		r.Write(filepath.Dir(link)+"/b.yaml", settingsWith("1"))
		require.NoError(t, os.Symlink(target, filepath.Join(r.Dir, link)))
	}
	first := r.Commit("module/b.yaml", settingsWith("1"))
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",module/vendor")
	r.Git("commit", "--message=Submodule")

	for path, says := range map[string]string{
		"../outside.yaml": "leads out of the repository",
		"relative":        "relative/a.yaml: leads out of the repository",
		"absolute":        "leads out of the repository",
		"folder":          "leads out of the repository",
		"up":              "leads out of the repository",
		"rooted":          "leads out of the repository",
		"linked":          "supported only in a local folder",
		"loop":            "too many links",
		"module":          "is a submodule",
		"lfs":             "Git LFS",
		"huge":            "larger than the limit of 32 MiB",
		"missing":         "missing: file does not exist",
	} {
		requireGitRefusal(t, gitRequest(t, r.URL, r.Login(), "", path), says)
	}

	r.Commit("zeros", strings.Repeat("\x00", 129<<20))
	requireGitRefusal(t, gitRequest(t, r.URL, r.Login(), "", "loop/b.yaml"), "128 MiB for a file")
}

func TestOneFetchServesEveryAddOnOfARepository(t *testing.T) {
	r := gitserver.New(t)
	const addOns = 10
	for i := range addOns {
		r.Write(fmt.Sprint(i, "/settings.yaml"), settingsWith(fmt.Sprint(i)))
	}
	first := r.Commit()

	fetcher := source.NewFetcher(300 * time.Millisecond)
	began := time.Now()
	awaitCommit := func(commit string) (digests []bundle.Digest) {
		require.EventuallyWithT(t, func(attempt *assert.CollectT) {
			digests = nil
			for i := range addOns {
				request := gitRequest(t, r.URL, r.Login(), "", fmt.Sprint(i))
				request.ListedAfter = began
				result := fetcher.Get(t.Context(), request, source.Subscriber{Wake: func() {}})
				if assert.Equal(attempt, source.Origin{Commit: commit, Author: gitserver.Author}, result.Origin) {
					digests = append(digests, result.Bundle.Digest)
				}
			}
		}, time.Minute, 10*time.Millisecond)
		return digests
	}

	before := awaitCommit(first)
	require.EqualValues(t, 1, r.Fetches.Load())
	require.Equal(t, before, awaitCommit(r.Commit("elsewhere/README.md", "Text.")))
	require.EqualValues(t, 2, r.Fetches.Load())
}

func TestAForcePushIsToldFromManyCommits(t *testing.T) {
	r := gitserver.New(t)
	sshURL, sshLogin := r.ServeSSH()
	root := r.Commit("a", "0")
	applied := r.Commit("a", "1")
	requireDescends := func(want bool, name string) {
		for url, login := range map[string]map[string][]byte{r.URL: r.Login(), sshURL: sshLogin} {
			repository, err := source.OpenRepository(gitRequest(t, url, login, "", ""))
			require.NoError(t, err)
			commit, err := repository.Fetch(t.Context(), r.Git("rev-parse", "HEAD"))
			require.NoError(t, err)
			descends, err := repository.Descends(t.Context(), commit, applied)
			require.NoError(t, err, name)
			require.Equal(t, want, descends, name)
		}
	}

	r.Commit("a", "2")
	requireDescends(true, "one commit")
	r.Git("checkout", "-b", "side", root)
	r.Commit("b", "1")
	r.Git("checkout", "main")
	r.Git("merge", "side", "--message=Merge")
	r.Commit("a", "3")
	requireDescends(true, "a merge and more")

	r.Git("reset", "--hard", root)
	requireDescends(false, "a reset to an earlier commit")
	r.Commit("a", "rewritten")
	r.Commit("a", "further")
	requireDescends(false, "a rewrite")
	r.Git("reflog", "expire", "--expire=now", "--all")
	r.Git("gc", "--prune=now")
	requireDescends(false, "a rewrite after which the server has lost the commit")
}
