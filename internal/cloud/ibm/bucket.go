package ibm

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

const (
	publicStorage = "https://s3.{region}.cloud-object-storage.appdomain.cloud"
	// directStorage is how a workspace with a Power Edge Router reaches the same buckets.
	directStorage = "https://s3.direct.{region}.cloud-object-storage.appdomain.cloud"
)

// BucketIn returns the place of the objects in a bucket.
func BucketIn(instance, region, bucket string) Place {
	return Place{Region: region, Parent: instance, Pool: bucket}
}

// s3Request is a request in S3's protocol, which Object Storage takes with an IAM token too.
type s3Request struct {
	method string
	Place
	key   string
	query url.Values
	body  []byte
}

func (r s3Request) build(ctx context.Context, endpoint string) (*http.Request, error) {
	location, err := url.JoinPath(inRegion(endpoint, r.Region), "/", r.Pool, r.key)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, r.method, location, bytes.NewReader(r.body))
	if err == nil {
		request.URL.RawQuery = r.query.Encode()
	}
	return request, err
}

// sendS3 decodes the response into result, unless that is nil.
func (v *View) sendS3(ctx context.Context, r s3Request, result any) error {
	request, err := r.build(ctx, v.client.endpoints.Storage)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/xml")
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Ibm-Service-Instance-Id", r.Parent)
	response, err := v.client.http.Do(request)
	if err != nil {
		return unwrapSDK(err)
	}
	defer response.Body.Close()
	if result == nil {
		return nil
	}
	return xml.NewDecoder(response.Body).Decode(result)
}

// Buckets returns the names of an instance's buckets in all regions. A bucket's own answer would not tell whose it is.
func (v *View) Buckets(ctx context.Context, instance, region string) ([]string, error) {
	read := func(ctx context.Context) ([]string, error) {
		var found struct {
			XMLName xml.Name `xml:"ListAllMyBucketsResult"`
			Names   []string `xml:"Buckets>Bucket>Name"`
		}
		err := v.sendS3(ctx, s3Request{method: http.MethodGet, Place: BucketIn(instance, region, "")}, &found)
		return found.Names, err
	}
	return cloud.Observe(ctx, v.View, instance+"/buckets", cloud.RareInterval, read)
}

// CreateBucket creates a bucket, whose name has to be unique among all of IBM's customers.
func (v *View) CreateBucket(ctx context.Context, bucket Place) error {
	return v.write(ctx, BucketObject, bucket, func(ctx context.Context) error {
		return v.sendS3(ctx, s3Request{method: http.MethodPut, Place: bucket}, nil)
	})
}

// DeleteBucket deletes an empty bucket, which may be gone already.
func (v *View) DeleteBucket(ctx context.Context, bucket Place) error {
	return v.Delete(ctx, Ref{Kind: BucketObject, Place: bucket})
}

func (v *View) listObjects(ctx context.Context, bucket Place) ([]Resource, error) {
	return v.listObjectsFrom(ctx, bucket, "")
}

func (v *View) listObjectsFrom(ctx context.Context, bucket Place, prefix string) ([]Resource, error) {
	var all []Resource
	query := url.Values{"list-type": {"2"}, "prefix": {prefix}}
	for {
		var page struct {
			XMLName xml.Name `xml:"ListBucketResult"`
			Keys    []string `xml:"Contents>Key"`
			Next    string   `xml:"NextContinuationToken"`
		}
		err := v.sendS3(ctx, s3Request{method: http.MethodGet, Place: bucket, query: query}, &page)
		for _, key := range page.Keys {
			all = append(all, newResource(&key, &key, nil, stateless, nil))
		}
		if err != nil || page.Next == "" {
			return all, err
		}
		query.Set("continuation-token", page.Next)
	}
}

func (v *View) getObject(ctx context.Context, ref Ref) (Resource, error) {
	all, err := v.listObjectsFrom(ctx, ref.Place, ref.ID)
	if i := slices.IndexFunc(all, func(object Resource) bool { return object.ID == ref.ID }); i >= 0 {
		return all[i], err
	}
	if err != nil {
		return Resource{}, err
	}
	return Resource{Phase: removed}, nil
}

// CreateObject writes an object whose key is the request's name.
func (v *View) CreateObject(ctx context.Context, request CreateRequest, content []byte) (string, error) {
	return v.create(ctx, BucketObject, request, func(ctx context.Context) (*string, error) {
		put := s3Request{method: http.MethodPut, Place: request.Place, key: request.Name, body: content}
		if err := v.sendS3(ctx, put, nil); err != nil {
			return nil, err
		}
		return &request.Name, nil
	})
}

func (v *View) removeObject(ctx context.Context, ref Ref) error {
	return v.sendS3(ctx, s3Request{method: http.MethodDelete, Place: ref.Place, key: ref.ID}, nil)
}

// PresignObject returns a URL with which a VM can read one object for a while. keyID is that of a StorageKey.
func (v *View) PresignObject(ctx context.Context, object Ref, keyID string, validFor time.Duration) (string, error) {
	credentials, err := v.hmacOf(ctx, object.Parent, keyID)
	if err != nil {
		return "", fmt.Errorf("reading the key that signs URLs: %w", err)
	}
	endpoint := strings.Replace(v.client.endpoints.Storage, publicStorage, directStorage, 1)
	expiry := url.Values{"X-Amz-Expires": {strconv.Itoa(int(validFor.Seconds()))}}
	get := s3Request{method: http.MethodGet, Place: object.Place, key: object.ID, query: expiry}
	request, err := get.build(ctx, endpoint)
	if err != nil {
		return "", err
	}
	signed, _, err := v4.NewSigner().
		PresignHTTP(ctx, credentials, request, "UNSIGNED-PAYLOAD", "s3", object.Region, time.Now())
	return signed, err
}
