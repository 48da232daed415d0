package testenv

import (
	"context"
	"io"
	"net/http"

	"github.com/stretchr/testify/require"
)

// Page returns the body of the response to a plain HTTP GET.
func Page(t T, address string) string {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, "http://"+address, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
