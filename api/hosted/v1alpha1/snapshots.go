package v1alpha1

// Snapshots saves encrypted snapshots of a control plane's etcd in an S3 bucket, and restores one.
type Snapshots struct {
	// Bucket is where the snapshots are kept. They stay there when the cluster is deleted.
	// +required
	Bucket Bucket `json:"bucket"`

	// SecretRef names a Secret in the same namespace. It has the bucket's `accesskey` and `secretkey`, the `passphrase`
	// with which the snapshots are encrypted, and optionally the `ca.crt` of the endpoint.
	// +required
	SecretRef SecretReference `json:"secretRef"`

	// Schedule is a cron expression in UTC. Defaults to `0 */6 * * *`.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^(@(hourly|daily|weekly|monthly)|[-*/,0-9]+( +[-*/,?0-9A-Za-z]+){4})$`
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// Keep is how many snapshots are kept. Defaults to 28.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Keep int32 `json:"keep,omitempty"`

	// Restore names a snapshot that replaces the cluster's data, once. All that was written after it is lost.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]{8}T[0-9]{6}Z-v[0-9]+[.][0-9]+[.][0-9]+-[0-9a-f]+$')",message="must be the name of a snapshot, as in status.lastSnapshot, without its folder or the ending .db.age"
	// +optional
	Restore string `json:"restore,omitempty"`
}

// Bucket is a bucket of Amazon S3, IBM Cloud Object Storage, or another service with that API.
type Bucket struct {
	// Endpoint is the service's URL, such as `https://s3.us-south.cloud-object-storage.appdomain.cloud`.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^https?://[^/@?#\s]+/?$`
	// +required
	Endpoint string `json:"endpoint"`

	// Name is the name of the bucket, which must exist.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$`
	// +required
	Name string `json:"name"`

	// Region is the region that requests are signed for. Defaults to `us-east-1`.
	// +kubebuilder:validation:Pattern=`^[-a-zA-Z0-9]{1,63}$`
	// +optional
	Region string `json:"region,omitempty"`

	// Prefix is the folder of the snapshots. Defaults to `<namespace>/<name>` of the cluster.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Prefix string `json:"prefix,omitempty"`
}
