package ibm

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// storageDomain ends the host names of Object Storage, which speaks S3's protocol.
const storageDomain = ".cloud-object-storage.appdomain.cloud"

var bucketRoutes = []route{
	{"GET", "/{$}", listBuckets},
	{"PUT", "/{bucket}", createBucket},
	{"GET", "/{bucket}", inBucket(listObjects)},
	{"DELETE", "/{bucket}", inBucket(deleteBucket)},
	{"PUT", "/{bucket}/{key...}", inBucket(putObject)},
	{"DELETE", "/{bucket}/{key...}", inBucket(deleteObject)},
}

func xmlReply(document any) reply {
	content, _ := xml.Marshal(document)
	return reply{status: http.StatusOK, body: content}
}

func (c *call) instanceID() string { return c.Header.Get("Ibm-Service-Instance-Id") }

func (c *call) storageRegion() string {
	host := strings.TrimSuffix(c.Host, storageDomain)
	return host[strings.LastIndex(host, ".")+1:]
}

// bucketNamed finds a bucket in any instance, since all share their names.
func (a *account) bucketNamed(name string) *resource {
	return a.first(func(r *resource) bool { return r.Kind == kindBucket && r.Name == name })
}

func inBucket(handle resourceHandler) handler {
	return func(c *call) reply {
		bucket := c.bucketNamed(c.PathValue(kindBucket))
		if bucket == nil || bucket.Place != c.storageRegion() {
			return c.fail(http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist.")
		}
		return handle(c, bucket)
	}
}

func listBuckets(c *call) reply {
	var result struct {
		XMLName xml.Name `xml:"ListAllMyBucketsResult"`
		Names   []string `xml:"Buckets>Bucket>Name"`
	}
	for _, bucket := range c.children(kindBucket, c.instanceID()) {
		result.Names = append(result.Names, bucket.Name)
	}
	return xmlReply(result)
}

func createBucket(c *call) reply {
	name := c.PathValue(kindBucket)
	switch {
	case c.byID(kindStorage, c.instanceID()) == nil:
		return c.fail(http.StatusForbidden, "AccessDenied", "Access Denied")
	case c.bucketNamed(name) != nil:
		return c.fail(http.StatusConflict, "BucketAlreadyExists", "The requested bucket name is not available.")
	}
	c.add(&resource{Kind: kindBucket, Name: name, Place: c.storageRegion(), Parent: c.instanceID()})
	return reply{status: http.StatusOK}
}

func deleteBucket(c *call, bucket *resource) reply {
	if len(c.children(kindObject, bucket.ID)) > 0 {
		return c.fail(http.StatusConflict, "BucketNotEmpty", "The bucket you tried to delete is not empty.")
	}
	c.erase(bucket)
	return reply{status: http.StatusNoContent}
}

func listObjects(c *call, bucket *resource) reply {
	objects := slices.DeleteFunc(c.children(kindObject, bucket.ID), func(object *resource) bool {
		return !strings.HasPrefix(object.Name, c.query("prefix"))
	})
	var result struct {
		XMLName xml.Name `xml:"ListBucketResult"`
		Keys    []string `xml:"Contents>Key"`
		Next    string   `xml:"NextContinuationToken,omitempty"`
	}
	start := min(c.queryInt("continuation-token"), len(objects))
	end := min(start+c.behavior.PageSize, len(objects))
	for _, object := range objects[start:end] {
		result.Keys = append(result.Keys, object.Name)
	}
	if end < len(objects) {
		result.Next = strconv.Itoa(end)
	}
	return xmlReply(result)
}

func putObject(c *call, bucket *resource) reply {
	deleteObject(c, bucket)
	c.add(&resource{Kind: kindObject, Name: c.PathValue("key"), Parent: bucket.ID, Address: string(c.body)})
	return reply{status: http.StatusOK}
}

func deleteObject(c *call, bucket *resource) reply {
	if object := c.byName(kindObject, bucket.ID, c.PathValue("key")); object != nil {
		c.erase(object)
	}
	return reply{status: http.StatusNoContent}
}

// serveStorage serves a presigned URL, or else a request with a token.
func (s *Service) serveStorage(withToken http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		c := &call{Request: request, service: ObjectStorage}
		if c.query("X-Amz-Signature") == "" {
			withToken.ServeHTTP(w, request)
			return
		}
		accountID, _, _ := strings.Cut(c.query("X-Amz-Credential"), ".")
		result := c.fail(http.StatusInternalServerError, "InternalError", "The state cannot be stored.")
		_ = s.withAccount(accountID, func(a *account) {
			c.account = a
			result = c.getPresigned()
		})
		result.send(w)
	}
}

func (c *call) getPresigned() reply {
	name, key, _ := strings.Cut(strings.TrimPrefix(c.URL.Path, "/"), "/")
	accessKey, scope, _ := strings.Cut(c.query("X-Amz-Credential"), "/")
	bucket := c.bucketNamed(name)
	signer := c.first(func(r *resource) bool { return r.Kind == kindStorageKey && c.accessKeyID(r) == accessKey })
	signedAt, _ := time.Parse("20060102T150405Z", c.query("X-Amz-Date"))
	switch {
	case bucket == nil || signer == nil || signer.Parent != bucket.Parent:
		return c.fail(http.StatusForbidden, "AccessDenied", "Access Denied")
	case time.Since(signedAt) > time.Duration(c.queryInt("X-Amz-Expires"))*time.Second:
		return c.fail(http.StatusForbidden, "AccessDenied", "Request has expired")
	case c.query("X-Amz-Signature") != c.signature(signer.Address, scope):
		return c.fail(http.StatusForbidden, "SignatureDoesNotMatch", "The request signature does not match.")
	}
	object := c.byName(kindObject, bucket.ID, key)
	if object == nil || c.Method != http.MethodGet {
		return c.fail(http.StatusNotFound, "NoSuchKey", "The specified key does not exist.")
	}
	return reply{status: http.StatusOK, body: []byte(object.Address)}
}

// signature computes version 4 of AWS's signatures, for a URL in which only the host is signed.
func (c *call) signature(secret, scope string) string {
	query := c.URL.Query()
	query.Del("X-Amz-Signature")
	canonical := strings.Join([]string{
		c.Method, c.URL.EscapedPath(), query.Encode(), "host:" + c.Host + "\n", "host", "UNSIGNED-PAYLOAD",
	}, "\n")
	digest := sha256.Sum256([]byte(canonical))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", query.Get("X-Amz-Date"), scope, digest)

	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}
