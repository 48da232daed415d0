package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"path"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

func parseURL(location string) (*url.URL, error) {
	parsed, err := url.Parse(location)
	switch {
	case err != nil || parsed.Hostname() == "":
		return nil, refuse("is not a valid URL")
	case parsed.User != nil:
		return nil, refuse("holds a login, which anyone who can read this object would see; " +
			"move it to a Secret and name that with secretRef")
	}
	return parsed, checkHost(parsed.Hostname())
}

func downloadURL(ctx context.Context, request Request, decrypter *sops.Decrypter) ([]document.File, error) {
	location, err := parseURL(request.Location)
	if err != nil {
		return nil, err
	}
	download, err := getVerified(ctx, location, request)
	if err != nil {
		return nil, err
	}
	if !isGzipName(location.Path) && !isGzip(download.Content) {
		return []document.File{download}, nil
	}
	var files document.Collector
	err = unpack(&files, bytes.NewReader(download.Content), decrypter)
	return files.Files, err
}

// getVerified downloads a file, and checks it against the request's digest.
func getVerified(ctx context.Context, location *url.URL, request Request) (document.File, error) {
	file, err := get(ctx, location, request)
	if err != nil {
		return document.File{}, err
	}
	return file, request.checkDigest(file.Content)
}

func (r Request) checkDigest(content []byte) error {
	actual := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	if r.Digest != "" && actual != r.Digest {
		return refuse("has the digest %s, not the wanted %s", actual, r.Digest)
	}
	return nil
}

func get(ctx context.Context, location *url.URL, wanted Request) (document.File, error) {
	credentials := wanted.Credentials
	client, err := NewClient(wanted.Credentials.CA, wanted.NoLoopback)
	if err != nil {
		return document.File{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return document.File{}, err
	}
	if credentials.Token != "" {
		request.Header.Set("Authorization", "Bearer "+credentials.Token)
	} else if credentials.Username != "" {
		request.SetBasicAuth(credentials.Username, credentials.Password)
	}

	response, err := client.Do(request)
	if err != nil {
		return document.File{}, err
	}
	defer response.Body.Close()
	return readResponse(response, path.Base("/"+location.Path))
}

func readResponse(response *http.Response, name string) (document.File, error) {
	switch {
	case response.StatusCode != http.StatusOK:
		return document.File{}, statusError(response.StatusCode)
	case response.ContentLength > document.MaxBytes:
		return document.File{}, document.ErrTooLarge
	}

	var body document.Collector
	if err := body.Add(name, response.Body); err != nil {
		return document.File{}, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(body.Files[0].Content), []byte("<")) {
		return document.File{}, refuse("the answer is an HTML page, such as a login or a file viewer, " +
			"not manifests; use the raw file's URL, with secretRef if it is private")
	}
	return body.Files[0], nil
}
