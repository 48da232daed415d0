package git

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const service = "git-upload-pack"

// httpSession speaks Git's smart HTTP protocol.
type httpSession struct {
	Remote
	ctx context.Context //nolint:containedctx // A session lasts for one call.
	// repository follows the redirects of the first request, as in Git.
	repository *url.URL
	bodies     []io.Closer
}

func (r Remote) connectHTTP(ctx context.Context, location *url.URL) (session, error) {
	return &httpSession{Remote: r, ctx: ctx, repository: location}, nil
}

func (s *httpSession) advertisement() (io.Reader, error) {
	location := s.repository.JoinPath("info", "refs")
	location.RawQuery = "service=" + service
	response, err := s.do(http.MethodGet, location, nil) //nolint:bodyclose // The session closes it.
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service) {
		return nil, refuse("the answer is not that of a Git server; use the repository's clone URL, " +
			"with secretRef if it is private")
	}

	moved := *response.Request.URL
	if moved.Host != s.repository.Host {
		s.Login = Login{} // The login is for the repository's own server.
	}
	s.repository = &url.URL{Scheme: moved.Scheme, Host: moved.Host, Path: strings.TrimSuffix(moved.Path, "/info/refs")}
	return response.Body, nil
}

func (s *httpSession) send(request []byte) (io.Reader, error) {
	//nolint:bodyclose // The session closes it.
	response, err := s.do(http.MethodPost, s.repository.JoinPath(service), request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (s *httpSession) do(method string, location *url.URL, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(s.ctx, method, location.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// Some servers speak the protocol only to a client with this prefix.
	request.Header.Set("User-Agent", "git/slipway")
	if body != nil {
		request.Header.Set("Content-Type", "application/x-"+service+"-request")
		request.Header.Set("Accept", "application/x-"+service+"-result")
	}
	if s.Login.BearerToken != "" {
		request.Header.Set("Authorization", "Bearer "+s.Login.BearerToken)
	} else if s.Login.Username != "" {
		request.SetBasicAuth(s.Login.Username, s.Login.Password)
	}

	response, err := s.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	s.bodies = append(s.bodies, response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, StatusError(response.StatusCode)
	}
	return response, nil
}

func (s *httpSession) explain(err error) error { return err }

func (s *httpSession) close() {
	for _, body := range s.bodies {
		_ = body.Close()
	}
}
