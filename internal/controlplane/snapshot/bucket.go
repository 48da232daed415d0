package snapshot

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"filippo.io/age"
	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

// extension ends the key of each snapshot: `age --decrypt` turns one into a file that etcdutl reads.
const extension = ".db.age"

// refusalCodes are S3's error codes for wrong settings.
var refusalCodes = []string{
	"AccessDenied", "AuthorizationHeaderMalformed", "InvalidAccessKeyId", "NoSuchBucket", "PermanentRedirect",
	"SignatureDoesNotMatch",
}

// bucket holds the encrypted snapshots of one cluster.
type bucket struct {
	controlplane.SnapshotBucket
	client *s3.Client
}

func openBucket(file string) (*bucket, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	b := &bucket{}
	if err := json.Unmarshal(content, &b.SnapshotBucket); err != nil {
		return nil, fmt.Errorf("reading %s: %w", file, err)
	}

	httpClient := awshttp.NewBuildableClient()
	if b.CA != "" {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM([]byte(b.CA)) {
			return nil, refusedf("ca.crt holds no certificate in PEM")
		}
		httpClient = httpClient.WithTransportOptions(func(t *http.Transport) { t.TLSClientConfig.RootCAs = roots })
	}
	b.client = s3.New(s3.Options{
		BaseEndpoint: &b.Endpoint,
		Region:       b.Region,
		Credentials:  credentials.NewStaticCredentialsProvider(b.AccessKey, b.SecretKey, ""),
		HTTPClient:   httpClient,
		UsePathStyle: true,
		// Other services than Amazon's refuse its newer checksums, and age detects any damage.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	})
	return b, nil
}

func (b *bucket) String() string { return path.Join(b.Name, b.Prefix) }

func (b *bucket) key(name string) *string { return new(path.Join(b.Prefix, name+extension)) }

// explain shortens an error of the SDK to what the service said.
func (b *bucket) explain(action string, err error) error {
	answer, answered := errors.AsType[smithy.APIError](err)
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return refusedf("the certificate of %s is not trusted; put its CA into the Secret as ca.crt", b.Endpoint)
	}
	if !answered {
		cause, _ := unreachable.Explain(err)
		return fmt.Errorf("%s the bucket %s at %s: %s", action, b, b.Endpoint, cause)
	}
	err = fmt.Errorf("%s the bucket %s: %s: %s", action, b, answer.ErrorCode(), answer.ErrorMessage())
	if slices.Contains(refusalCodes, answer.ErrorCode()) {
		return refusedError{err}
	}
	return err
}

// list returns the snapshots, oldest first. It leaves out all other objects.
func (b *bucket) list(ctx context.Context) ([]controlplane.SnapshotName, error) {
	folder := b.Prefix + "/"
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.Name, Prefix: &folder})
	var names []controlplane.SnapshotName
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.explain("listing", err)
		}
		for _, object := range page.Contents {
			text, hasExtension := strings.CutSuffix(strings.TrimPrefix(aws.ToString(object.Key), folder), extension)
			name, isName := controlplane.ParseSnapshotName(text)
			if hasExtension && isName {
				names = append(names, name)
			}
		}
	}
	slices.SortFunc(names, func(a, b controlplane.SnapshotName) int { return a.Time.Compare(b.Time) })
	return names, nil
}

// upload encrypts a file into a second one beside it, because a request has to state its length.
func (b *bucket) upload(ctx context.Context, name, file string) error {
	encrypted, err := os.Create(file + ".age")
	if err != nil {
		return err
	}
	defer encrypted.Close()
	if err := encrypt(encrypted, file, b.Passphrase); err != nil {
		return fmt.Errorf("encrypting the snapshot: %w", err)
	}
	if _, err := encrypted.Seek(0, io.SeekStart); err != nil {
		return err
	}

	_, err = b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.Name, Key: b.key(name), Body: encrypted})
	if err != nil {
		return b.explain("writing to", err)
	}
	return nil
}

func encrypt(to io.Writer, file, passphrase string) error {
	plain, err := os.Open(file)
	if err != nil {
		return err
	}
	defer plain.Close()
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	writer, err := age.Encrypt(to, recipient)
	if err != nil {
		return err
	}
	if _, err := io.Copy(writer, plain); err != nil {
		return err
	}
	return writer.Close()
}

// download decrypts a snapshot into a file.
func (b *bucket) download(ctx context.Context, name, file string) error {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.Name, Key: b.key(name)})
	if errors.As(err, new(*s3types.NoSuchKey)) {
		return b.explainMissing(ctx, name)
	}
	if err != nil {
		return b.explain("reading from", err)
	}
	defer object.Body.Close()

	identity, err := age.NewScryptIdentity(b.Passphrase)
	if err != nil {
		return err
	}
	plain, err := age.Decrypt(object.Body, identity)
	if errors.As(err, new(*age.NoIdentityMatchError)) {
		return refusedf("the snapshot %s was encrypted with another passphrase", name)
	}
	if err != nil {
		return fmt.Errorf("decrypting the snapshot %s: %w", name, err)
	}

	out, err := os.Create(file)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := io.Copy(out, plain); err != nil {
		return fmt.Errorf("downloading the snapshot %s: %w", name, err)
	}
	return out.Close()
}

func (b *bucket) explainMissing(ctx context.Context, name string) error {
	names, err := b.list(ctx)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return refusedf("the bucket %s has no snapshots", b)
	}
	return refusedf("the bucket %s has no snapshot %s; its latest is %s", b, name, names[len(names)-1])
}

func (b *bucket) delete(ctx context.Context, name string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Name, Key: b.key(name)})
	if err != nil {
		return b.explain("deleting an expired snapshot from", err)
	}
	return nil
}
